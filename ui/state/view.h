#pragma once

#include <QSizeF>

#include "core/layout/scene.h"
#include "core/measure/measurements.h"
#include "ui/state/preferences.h"
#include "ui/state/view_file.h"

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
    std::vector<std::filesystem::path> data = {}; ///< files of measurements
    std::shared_ptr<const ViewFile> view = {};
};

/// A layout that was on show. Another of the same blocks may differ, because each keeps close to the one before it.
struct Drawing {
    std::weak_ptr<const SceneSource> source = {}; ///< weak, so that it keeps no model in memory
    std::shared_ptr<const Level> root = {};

    bool operator==(const Drawing& other) const { return root == other.root; }
};

/// The view to get to. Whatever is left as it was costs nothing.
struct ViewPlan {
    std::filesystem::path path;
    bool read = false;    ///< the file, anew
    bool reinfer = false; ///< under `saved.sizing` and `request.sizes`
    SavedView saved = {};
    OpenRequest request = {};
    ViewOptions options = {};
    Selection reveal = {};                        ///< a node or value whose graph and blocks to open
    QSizeF room = {};                             ///< for a first view; without one, it is left to `fitted`
    Drawing drawing = {};                         ///< of `saved.spot`, to show again if it is still of use
    std::vector<std::filesystem::path> data = {}; ///< files of measurements
};

struct View {
    SymbolValues values;
    std::shared_ptr<SceneBuilder> builder;
    OpenBlocks open;
    Scene scene;
    BlockId scope;            ///< the block that the request named
    bool awaitsRoom = false;  ///< it is a first view, and only its top level is laid out
    bool dequantises = false; ///< some node of the model does
    std::shared_ptr<const Measurements> measurements = {};
    std::string dataProblem = {}; ///< why the plan's files of measurements were not taken
    std::string otherModel = {};  ///< how the model differs from the one that the request's view was saved for

    const std::shared_ptr<const Document>& document() const { return scene.source->document; }
};

/// Does as much of reading, inferring, folding and layout as the plan needs. `before` may be null.
View prepareView(const ViewPlan& plan, const View* before, const Progress& progress);
/// The same view, opened as far as fits the plan's room.
View fitted(View view, const ViewPlan& plan, const Progress& progress);

/// What the window calls the symbols.
SymbolNames shownNames(const Document& document, const Renames& renames);

/// The box that shows a selection in this outline, if any.
Member memberFor(const Model& model, const Outline& outline, const Selection& selection);
GraphId graphOf(const Model& model, const Selection& selection);
/// Empty if the graph has none of that name.
NodeId nodeCalled(const Model& model, GraphId graph, const std::string& name);
ValueId valueCalled(const Model& model, GraphId graph, const std::string& name);

/// Throws Error, naming some blocks, if there is none at this path.
BlockId blockNamed(const Outline& outline, const std::string& path);

} // namespace shapescope
