#pragma once

#include <QTabWidget>

#include "ui/panels/page.h"
#include "ui/panels/search_panel.h"
#include "ui/state/live_findings.h"

namespace shapescope {

/// The left side of a tab: the outline, the model's graphs, its findings, and the results while there is a search.
class Navigator : public QTabWidget {
    Q_OBJECT

public:
    Navigator(const ShownModel& shown, const LiveFindings& found, Selector& selector, Navigation& navigation,
              const Preferences& preferences, QWidget* parent);

    SearchPanel& search() { return *search_; }
    void setQuery(const QString& query);
    void showFindings() { setCurrentWidget(findings_); }

private:
    void listGraphs();
    void listFindings();
    void hideIfEmpty();

    const ShownModel& shown_;
    const LiveFindings& found_;
    const Preferences& preferences_;
    PageView* graphs_;
    PageView* findings_;
    SearchPanel* search_;
};

} // namespace shapescope
