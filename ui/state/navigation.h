#pragma once

#include "ui/state/view.h"

class QMenu;

namespace shapescope {

/// What is under the pointer. An empty selection stands for the graph.
struct Pointed {
    Selection selection = {};
    MaybeInt axis = {}; ///< of the selection's value
};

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
    /// So that the user can come back to it.
    virtual void noteCamera(const Camera& camera) = 0;
    /// How much of a scene can be read at once, which is how far a first view opens.
    virtual void noteRoom(QSizeF room) = 0;
    /// Adds all that can be done with it.
    virtual void fillMenu(QMenu& menu, const Pointed& pointed) = 0;
};

} // namespace shapescope
