#pragma once

#include <mutex>

#include "core/document/document.h"
#include "core/layout/cards.h"
#include "core/layout/layered.h"

namespace shapescope {

using OpenBlocks = IdVector<BlockId, bool>;

/// An open block, laid out. Boxes go by the block's members and nets by its passages; coordinates are the block's
/// own, before turning. Scenes share the levels that did not change, and like blocks share one arrangement.
struct Level {
    BlockId block;
    std::shared_ptr<const Arrangement> arrangement;
    std::vector<std::shared_ptr<const Level>> inner; ///< by member; null unless it is an open block

    /// The bands that reach into this stretch of the main axis.
    std::span<const Band> bandsBetween(double from, double to) const;
};

/// What a point of the picture shows.
struct Hit {
    Member member = {};  ///< a unit, a closed block, or the header of an open one
    ValueId value = {};  ///< of a line, a label or a row
    GraphId body = {};   ///< of a row that leads into a graph
    BlockId within = {}; ///< the innermost open block around it
    Rect text = {};      ///< of the label or the row, from the point

    bool operator==(const Hit&) const = default;
};

/// Everything that a picture of one graph depends on, apart from which blocks are open.
struct SceneSource {
    std::shared_ptr<const Document> document;
    std::shared_ptr<const Outline> outline;
    Display display;
    SymbolNames names;

    CardWriter cardWriter() const {
        return {document->model(), document->inference(), *outline, display, names, &document->shortForms()};
    }
};

/// A picture of a graph or of one block. It never changes.
struct Scene {
    std::shared_ptr<const SceneSource> source;
    std::shared_ptr<const Level> root;

    const Outline& outline() const { return *source->outline; }
    Direction direction() const { return source->display.direction; }
    Rect bounds() const;
    /// The member itself if it is in the picture, else the closed block that hides it. Empty if it is outside.
    Member visible(Member member) const;
    /// Of `visible(member)`.
    std::optional<Rect> rectOf(Member member) const;
    Hit hitAt(Point point, double tolerance) const;
};

/// Lays out scenes from one source, redoing only the blocks that changed since the last one.
class SceneBuilder {
public:
    SceneBuilder(std::shared_ptr<const SceneSource> source, TextWidth textWidth);

    const std::shared_ptr<const SceneSource>& source() const { return source_; }
    /// Calls from several threads take turns.
    Scene build(const OpenBlocks& open, BlockId root = Outline::kRoot, const Progress& progress = {});

private:
    std::shared_ptr<const Level> level(BlockId id, const OpenBlocks& open, const Progress& progress);
    LayeredGraph describe(const Level& level, bool standsAlone);
    /// So that opening a block does not swap its inputs, or the boxes around it.
    void recallSides(BlockId id, LayeredGraph& graph) const;

    std::shared_ptr<const SceneSource> source_;
    TextWidth textWidth_;
    CardWriter writer_;
    std::mutex mutex_;
    IdVector<BlockId, std::shared_ptr<const Level>> latest_;
    std::unordered_map<BlockId, std::vector<Extent>> closedSizes_; ///< by member, for blocks that have been open
    std::unordered_multimap<std::size_t, std::pair<LayeredGraph, std::shared_ptr<const Arrangement>>> arrangements_;
    std::size_t done_ = 0;
};

} // namespace shapescope
