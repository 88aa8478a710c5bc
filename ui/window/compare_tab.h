#pragma once

#include "core/compare/report.h"
#include "ui/window/tab.h"
#include "ui/window/view_link.h"

class QTabWidget;

namespace shapescope {

class Banner;
class ChangesPanel;
class MeasuredBar;
class PairedSearch;
class WeightDifferences;

/// Two models at the same sizes: their changes, beside both graphs, or beside a table if neither has a graph.
class CompareTab : public Tab {
    Q_OBJECT

public:
    CompareTab(const Both<QString>& files, const OpenRequest& request, Preferences& preferences);
    CompareTab(const CompareTab&) = delete;
    CompareTab& operator=(const CompareTab&) = delete;
    ~CompareTab() override;

    QString title() const override;
    QStringList paths() const override { return {sessions_[0]->path(), sessions_[1]->path()}; }
    QString status() const override;
    std::optional<QString> query() const override { return query_; }
    void setQuery(const QString& query) override;
    void addCanvasActions(const QList<QAction*>& keys, const QList<QAction*>& menu) override;
    bool takeMeasurements(const QStringList& paths) override;

    Session& session(std::size_t side) { return *sessions_.at(side); }
    Canvas& canvas(std::size_t side) { return *canvases_.at(side); }
    /// Null until both are open and compared.
    const Comparison* comparison() const { return comparison_.get(); }

    /// For a second model that is only a preview.
    void offerSaving(const std::function<void()>& save);
    /// The comparison as JSON, or both graphs as a picture, by the extension.
    void exportTo(const QString& path);

private:
    const ShownModel& shown(std::size_t side) const { return sessions_.at(side)->shown(); }
    bool areLoaded() const { return shown(0).isLoaded() && shown(1).isLoaded(); }
    bool holdOnlyWeights() const;

    QWidget* makeSidebar();
    QWidget* makeSizes();
    QWidget* makeSide(std::size_t side);
    QWidget* makeWeightsPane();
    void offerCommands();
    void offerHistory();
    void offerMenus();
    void relaySession(std::size_t side, const OpenRequest& request);
    void stepSearch(int direction);
    void clearSearchOrMarks();
    void askToExport();

    void startComparing();
    void showRuns(const PairedRuns& runs);
    void arrangePanes();
    void contrast();

    Both<std::unique_ptr<Session>> sessions_;
    Both<Canvas*> canvases_{};
    Both<QWidget*> sides_{};
    Both<MeasuredBar*> measuredBars_{};
    Banner* parting_ = nullptr;
    Both<ValueId> firstApart_;
    ViewLink* link_ = nullptr;
    QTabWidget* sidebar_ = nullptr;
    ChangesPanel* changes_ = nullptr;
    QWidget* sizes_ = nullptr;
    PairedSearch* search_ = nullptr;
    WeightDifferences* weights_ = nullptr;
    QWidget* weightsPane_ = nullptr;
    std::shared_ptr<const Comparison> comparison_;
    QString query_;
    bool byValue_ = false;
    Job job_{this};
    Job contrastJob_{this};
    Job exportJob_{this};
};

} // namespace shapescope
