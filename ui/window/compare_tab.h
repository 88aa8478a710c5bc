#pragma once

#include "core/compare/report.h"
#include "ui/canvas/canvas.h"
#include "ui/state/session.h"
#include "ui/window/tab.h"

class QCheckBox;
class QLabel;
class QTextBrowser;

namespace shapescope {

/// Two models: a summary and the changes, beside both graphs, which move and select together.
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
    void addCanvasActions(const QList<QAction*>& keys, const QList<QAction*>& menu) override;

    Session& session(std::size_t side) { return *sessions_.at(side); }
    Canvas& canvas(std::size_t side) { return *canvases_.at(side); }
    /// Null until both are open and compared.
    const Comparison* comparison() const { return comparison_.get(); }

    /// To the next change, or with -1 the one before.
    void step(int direction);
    /// The comparison as JSON, or both graphs as a picture, by the extension.
    void exportTo(const QString& path);

private:
    const ShownModel& shown(std::size_t side) const { return sessions_.at(side)->shown(); }
    Selector& selector(std::size_t side) { return sessions_.at(side)->selector(); }

    void offerCommands();
    void relaySession(std::size_t side, const OpenRequest& request);
    void askToExport();
    QWidget* makeSummary();
    QWidget* makeSide(std::size_t side);
    void startComparing();
    void adopt(const std::shared_ptr<const Comparison>& comparison);
    void showComparison();
    void goTo(std::size_t change);
    void followSelection(std::size_t from);
    void followBlocks(std::size_t from);
    void followCamera(std::size_t from);
    /// The other side's box for this one, whether or not it is in view; empty if all of its nodes are its own.
    Member partnerOf(std::size_t side, Member member) const;

    Both<std::unique_ptr<Session>> sessions_;
    Both<Canvas*> canvases_{};
    std::shared_ptr<const Comparison> comparison_;
    std::vector<Contrast> contrasts_;
    std::vector<const Change*> changes_; ///< in the order in which they are stepped through
    std::optional<std::size_t> current_;
    std::size_t leader_ = 0; ///< the side that the user last touched
    bool isFollowing_ = false;
    QTextBrowser* summary_ = nullptr;
    QCheckBox* byValue_ = nullptr;
    QLabel* position_ = nullptr;
    Job job_{this};
    Job exportJob_{this};
};

} // namespace shapescope
