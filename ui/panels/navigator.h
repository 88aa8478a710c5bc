#pragma once

#include <QTabWidget>

#include "ui/panels/page.h"
#include "ui/panels/search_panel.h"
#include "ui/state/live_findings.h"
#include "ui/state/notes.h"

namespace shapescope {

/// The left side of a tab: the outline, the model's graphs, its findings, its notes, and a search's results.
class Navigator : public QTabWidget {
    Q_OBJECT

public:
    Navigator(const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& found, const Notes& notes,
              Selector& selector, Navigation& navigation, Preferences& preferences, QWidget* parent);

    SearchPanel& search() { return *search_; }
    void setQuery(const QString& query);
    void showFindings();
    void showNotes() { setCurrentWidget(notePage_); }
    /// One that is not wanted still shows for a search.
    void setWanted(bool wanted);

private:
    void listGraphs();
    void listFindings();
    void listNotes();
    void hideIfEmpty();

    const ShownModel& shown_;
    const LiveFindings& found_;
    const Notes& notes_;
    Preferences& preferences_;
    PageView* graphs_;
    PageView* findings_;
    PageView* notePage_;
    SearchPanel* search_;
    bool isWanted_ = true;
};

} // namespace shapescope
