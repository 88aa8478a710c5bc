#pragma once

#include "core/analysis/type_text.h"
#include "core/infer/operator.h"
#include "core/layout/block_summary.h"
#include "core/layout/geometry.h"

namespace shapescope {

enum class ShapeMode : std::uint8_t { Symbolic, Sizes, Both };

/// What the boxes and labels say. Changing any of it needs a new layout; changing sizes never does.
struct Display {
    Direction direction = Direction::Down;
    ShapeMode shapes = ShapeMode::Both;
    bool attributes = true;
    bool weights = true;
    bool names = false;
    bool tensorNames = false; ///< on the lines
    bool recorded = false;    ///< each label ends in an empty line, for the range of its values

    bool operator==(const Display&) const = default;
};

enum class Font : std::uint8_t { Title, Body, Small, Mono };
/// The width of a text in pixels.
using TextWidth = std::function<double(std::string_view, Font)>;

/// The measures that layout and painting must agree on.
namespace metrics {
inline constexpr double kHeader = 26;
inline constexpr double kRow = 19;
inline constexpr double kPadding = 10;
inline constexpr double kColumnGap = 14;
inline constexpr double kLabelLine = 14;
inline constexpr double kClosedBlock = 52;
inline constexpr double kStack = 6; ///< room for the sheets behind a block of blocks
inline constexpr double kMakeupBar = 4;
inline constexpr double kShare = 36; ///< room for a share of the cost
inline constexpr double kBlockHeader = 30;
inline constexpr double kBlockMargin = 16;
inline constexpr double kDisclosure = 13; ///< room for the triangle before a block's name
} // namespace metrics

/// What is written on a box.
struct Card {
    struct Row {
        std::string name;
        StyledText text;
        ValueId value = {}; ///< what clicking it selects
        GraphId body = {};  ///< what double-clicking it enters
        bool isLink = false;
    };

    std::string title;
    std::string caption = {};
    std::vector<Row> rows = {};
    std::string detail = {}; ///< of a closed block: what it holds, under its title
    std::string facts = {};  ///< and at the right of that, its weights
    bool hasCost = false;    ///< it keeps room for its share
    bool isQuiet = false;    ///< it is plumbing, and no layer
};

/// An operand of `op` as people read it. Exporters write the largest integer for a slice that runs to the end.
std::string withOpenEnds(std::string text, const Operator* op);
StyledText withOpenEnds(StyledText text, const Operator* op);

/// Writes cards and labels. Each thread needs its own.
class CardWriter {
public:
    CardWriter(const Model& model, const Inference& inference, const Outline& outline, Display display,
               SymbolNames names, const ShortForms* forms = nullptr)
        : model_(model), inference_(inference), outline_(outline), display_(display), types_(std::move(names), forms) {}

    /// Without a binding, texts are as long as they can get at any sizes, which is what to measure.
    Card card(Member member, const Binding* binding) const;
    /// Its lines break between axes to stay within `columns` characters.
    std::vector<StyledText> label(ValueId value, const Binding* binding, std::size_t columns) const;
    /// For the header of an open block.
    static std::string blockName(const Block& block);
    /// What may stand at the right of that, the most telling first.
    std::vector<std::string> blockNotes(BlockId id) const;
    const BlockSummary& summary(BlockId block) const { return summaryOf(model_, inference_, outline_, block); }
    CostShares shares(const Binding& binding) const { return {model_, inference_, outline_, binding}; }

    Extent measure(Member member, const TextWidth& width) const;
    /// A `crowded` label is one of many side by side, and is kept narrower.
    Extent measureLabel(ValueId value, const TextWidth& width, bool crowded) const;

private:
    Card nodeCard(UnitId id, const Binding* binding) const;
    bool isNumberOrOpaque(ValueId value) const;
    bool onlyNamesTensors(const Node& node, const Attribute& attribute) const;
    void addArgumentRows(Card& card, NodeId id, const Binding* binding) const;
    StyledText argumentText(NodeId id, const Attribute& attribute, const Binding* binding) const;
    Card blockCard(BlockId id, const Binding* binding) const;
    TensorType typeOnLine(ValueId value) const;
    bool putsNumbersFirst(const TensorType& type) const;
    StyledText typeText(const TensorType& type, const Binding* binding) const;
    StyledText dynamicAxes(const Shape& shape, bool isInput) const;
    Card::Row linkRow(ValueId value, const Binding* binding) const;
    StyledText constantText(ValueId value, const Binding* binding) const;
    /// What `write` gives in the display's mode, or the room to keep for it.
    template <typename Write>
    StyledText sized(const Binding* binding, bool wantsSizes, Write write) const;

    const Model& model_;
    const Inference& inference_;
    const Outline& outline_;
    Display display_;
    TypeWriter types_;
};

} // namespace shapescope
