#pragma once

#include "ui/state/view.h"

namespace shapescope {

/// The ways in which a widget can ask to go somewhere in a model. Most take a new layout, which arrives later.
class Navigation {
public:
    Navigation() = default;
    Navigation(const Navigation&) = delete;
    Navigation& operator=(const Navigation&) = delete;
    virtual ~Navigation() = default;

    /// Selects it, opens its graph and the blocks around it, and brings it into view.
    virtual void reveal(const Selection& selection) = 0;
    /// With `deep`, also every block inside it.
    virtual void setOpen(BlockId block, bool isOpen, bool deep) = 0;
    virtual void enter(GraphId graph) = 0;
    /// To the graph and the spot that the user came from. Returns false at the start.
    virtual bool goBack() = 0;
    /// So that the user can come back to it.
    virtual void noteCamera(const Camera& camera) = 0;
};

} // namespace shapescope
