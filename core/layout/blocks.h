#pragma once

#include <span>
#include <unordered_map>

#include "core/layout/folding.h"

namespace shapescope {

using BlockId = Id<struct BlockTag>;
struct SummaryCache;

/// A unit or a block.
struct Member {
    UnitId unit = {};
    BlockId block = {};

    bool operator==(const Member&) const = default;
};

/// Where something sits: in which block, and as which of its members.
struct Place {
    BlockId block = {};
    int index = 0;
};

/// A value's way between two members of one block. kBorder stands for the block's own border.
struct Passage {
    static constexpr int kBorder = -1;

    ValueId value;
    int from = kBorder;
    std::span<const int> to; ///< rising; a stretch of Outline::passageEnds
};

inline constexpr Int kSmallBlock = 3;

/// A box that opens. Its members come in an order of execution, so closing blocks never makes a cycle.
struct Block {
    std::string name;
    std::string path;            ///< unique in the graph and the same on every load
    Rare<std::string> like = {}; ///< of a series of repeats: "31 blocks like layers.0"
    ScopeId module = {};         ///< the file's own, if it is one
    Place place = {};
    int depth = 0;
    std::vector<Member> members = {};
    std::vector<Passage> passages = {};
    Rare<std::vector<ValueId>> links = {}; ///< the first few values from outside that arrive by name
    int nodeCount = 0;
    int arithmeticCount = 0;
    int unitCount = 0;
    int inputCount = 0; ///< ends of the graph that are inside it
    int outputCount = 0;
    Int parameters = 0;
    std::size_t signature = 0;
    bool isContinuation = false; ///< of a module that could not run in one stretch
    bool isFound = false;        ///< from the structure alone, so that it is named after its content
    bool isStage = false;        ///< it gathers some of the outermost members, and does not count as a level
    bool isOneLayer = false;     ///< a stage around an attention's many steps; it is closed even in a small graph

    bool isSeries() const { return !like->empty(); }
    bool isStack() const { return isSeries() || (isStage && !isOneLayer); }
    /// It reads as one layer, and a frame around its nodes would only be clutter.
    bool isSmall() const { return unitCount - inputCount - outputCount <= kSmallBlock; }
};

/// A folded graph and its blocks. It never changes.
struct Outline {
    static constexpr BlockId kRoot{0};

    FoldOptions options;
    FoldedGraph folded;
    IdVector<BlockId, Block> blocks;
    IdVector<UnitId, Place> places;
    IdVector<UnitId, Rare<std::string>> captions; ///< the name of a module that is this one unit
    std::unordered_map<std::string, BlockId> byPath;
    std::shared_ptr<SummaryCache> summaries = {};
    std::shared_ptr<const std::vector<int>> passageEnds = {};

    /// By its path, by the end of its path, or the root for a module that wraps the whole graph. Empty if none.
    BlockId find(std::string_view path) const;
    Place placeOf(Member member) const { return member.unit ? places[member.unit] : blocks[member.block].place; }
    /// An input or an output of the graph.
    bool isEnd(Member member) const { return member.unit && !folded.units[member.unit].node; }
    /// Its depth, without a stage around it.
    int levelOf(const Block& block) const;
    bool contains(BlockId outer, BlockId inner) const;
};

Outline makeOutline(const Model& model, const Inference& inference, GraphId graph, const FoldOptions& options,
                    const Progress& progress = {});

} // namespace shapescope
