#pragma once

#include <QTabWidget>

#include "ui/panels/page.h"
#include "ui/panels/search_panel.h"

namespace shapescope {

/// The left side of a tab: the outline, the model's graphs, its findings, and the results while there is a search.
class Navigator : public QTabWidget {
    Q_OBJECT

public:
    Navigator(Session& session, QWidget* parent);

    SearchPanel& search() { return *search_; }
    void setQuery(const QString& query);
    void showFindings() { setCurrentWidget(findings_); }

private:
    void listGraphs();
    void listFindings();
    void hideIfEmpty();

    Session& session_;
    PageView* graphs_;
    PageView* findings_;
    SearchPanel* search_;
};

} // namespace shapescope
