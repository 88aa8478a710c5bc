#pragma once

#include "core/compare/change_list.h"
#include "ui/canvas/canvas.h"
#include "ui/state/session.h"

namespace shapescope {

/// Keeps the views of two matched models together: what is selected, which blocks are open, and what is in view.
/// The side that the user last touched leads.
class ViewLink : public QObject {
    Q_OBJECT

public:
    ViewLink(const Both<Session*>& sessions, const Both<Canvas*>& canvases, QObject* parent);

    /// Of the documents that the sessions show; null while there is none.
    void setComparison(std::shared_ptr<const Comparison> comparison);

    std::size_t leader() const { return leader_; }
    void lead(std::size_t side);
    /// A click or a key anywhere in the pane makes its side the leader.
    void leadFrom(std::size_t side, QWidget& pane);
    /// Selects the place on both sides. A model that has nothing there shows what is next to it.
    void show(const ChangedPlace& place);
    /// Both graphs whole, at one zoom.
    void fit();
    /// While each view is on its own way to a place, neither follows the other.
    void setPaused(bool isPaused);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    Session& session(std::size_t side) const { return *sessions_.at(side); }
    const ShownModel& shown(std::size_t side) const { return session(side).shown(); }
    Selector& selector(std::size_t side) const { return session(side).selector(); }
    Canvas& canvas(std::size_t side) const { return *canvases_.at(side); }
    NodeId partnerOf(std::size_t side, NodeId node) const;
    ValueId partnerOf(std::size_t side, ValueId value) const;
    /// The other side's box for this one, whether or not it is in view; empty if all of its nodes are its own.
    Member partnerOf(std::size_t side, Member member) const;
    BlockId partnerOf(std::size_t side, BlockId block) const;

    Selection boxFor(std::size_t side, const std::vector<NodeId>& nodes) const;
    Selection counterpartOf(std::size_t side, const Selection& selection) const;
    Selection neighbourOf(std::size_t side, const std::vector<NodeId>& nodes) const;

    void openAlike();
    void frameStartSoon();
    void frame(double leastZoom);
    Extent smallerRoom(double zoom) const;
    void followSelection(std::size_t from);
    void followScene(std::size_t from);
    void followBlocks(std::size_t from);
    void followCamera(std::size_t from);

    Both<Session*> sessions_;
    Both<Canvas*> canvases_;
    Both<QWidget*> panes_{};
    std::shared_ptr<const Comparison> comparison_;
    std::optional<Both<Selection>> placed_; ///< by `show`, until the user selects something else
    std::size_t leader_ = 0;
    bool isAtStart_ = true; ///< until the user does anything, both views follow the window's size
    bool isFollowing_ = false;
    bool isPaused_ = false;
    bool isRestored_ = false; ///< until the user goes on, each view stays where Back or Forward has put it
};

} // namespace shapescope
