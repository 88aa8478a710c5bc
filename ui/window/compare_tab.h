#pragma once

#include <QSplitter>

#include "core/compare/comparison.h"
#include "ui/canvas/canvas.h"

class QCheckBox;
class QLabel;
class QTextBrowser;

namespace shapescope {

/// Two models: a summary and the changes, beside both graphs, which move and select together.
class CompareTab : public QSplitter {
    Q_OBJECT

public:
    CompareTab(const Both<QString>& paths, const OpenRequest& request, Preferences& preferences);
    CompareTab(const CompareTab&) = delete;
    CompareTab& operator=(const CompareTab&) = delete;
    ~CompareTab() override;

    Session& session(std::size_t side) { return *sessions_.at(side); }
    Canvas& canvas(std::size_t side) { return *canvases_.at(side); }
    Canvas& leadingCanvas() { return canvas(leader_); }
    /// Null until both are open and compared.
    const Comparison* comparison() const { return comparison_.get(); }
    bool isBusy() const;

    /// To the next change, or with -1 the one before.
    void step(int direction);
    /// The comparison as JSON, or both graphs as a picture, by the extension.
    void exportTo(const QString& path);
    void askToExport();

Q_SIGNALS:
    void compared();
    void exported(const QString& message, const QString& note);
    void failed(const QString& cause);

private:
    QWidget* makeSummary();
    QWidget* makeSide(std::size_t side);
    void startComparing();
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
    std::vector<const Change*> changes_; ///< in the order in which they are stepped through
    std::optional<std::size_t> current_;
    std::size_t leader_ = 0; ///< the side that the user last touched
    bool isFollowing_ = false;
    QTextBrowser* summary_ = nullptr;
    QCheckBox* byValue_ = nullptr;
    QLabel* position_ = nullptr;
    Job job_;
    Job exportJob_;
};

} // namespace shapescope
