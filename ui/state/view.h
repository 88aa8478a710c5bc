#pragma once

#include "core/layout/scene.h"
#include "ui/state/preferences.h"
#include "ui/state/saved_view.h"

namespace shapescope {

/// What the user has picked: a node, a value, or a block of the present outline.
struct Selection {
    NodeId node = {};
    ValueId value = {};
    BlockId block = {};

    bool operator==(const Selection&) const = default;
    bool empty() const { return *this == Selection(); }
};

/// What a command line asks to see.
struct OpenRequest {
    SizeFlags sizes = {};
    std::string graph = {};
    std::string scope = {};
    std::optional<int> expand = {};
};

/// The view to get to. Whatever is left as it was costs nothing.
struct ViewPlan {
    std::filesystem::path path;
    bool read = false;    ///< the file, anew
    bool reinfer = false; ///< under `saved.sizing` and `request.sizes`
    SavedView saved = {};
    OpenRequest request = {};
    ViewOptions options = {};
    Selection reveal = {}; ///< a node or value whose graph and blocks to open
};

struct View {
    SymbolValues values;
    std::shared_ptr<SceneBuilder> builder;
    OpenBlocks open;
    Scene scene;
    BlockId scope; ///< the block that the request named

    const std::shared_ptr<const Document>& document() const { return scene.source->document; }
};

/// Does as much of reading, inferring, folding and layout as the plan needs. `before` may be null.
View prepareView(const ViewPlan& plan, const View* before, const Progress& progress);

/// The box that shows a selection in this outline, if any.
Member memberFor(const Model& model, const Outline& outline, const Selection& selection);
GraphId graphOf(const Model& model, const Selection& selection);
/// Empty if the graph has none of that name.
NodeId nodeCalled(const Model& model, GraphId graph, const std::string& name);
ValueId valueCalled(const Model& model, GraphId graph, const std::string& name);
std::set<std::string> openPaths(const Outline& outline, const OpenBlocks& open);

/// Throws Error, naming some blocks, if there is none at this path.
BlockId blockNamed(const Outline& outline, const std::string& path);

} // namespace shapescope
