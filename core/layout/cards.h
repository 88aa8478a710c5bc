#pragma once

#include "core/analysis/type_text.h"
#include "core/infer/operator.h"
#include "core/layout/blocks.h"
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
inline constexpr double kClosedBlock = 44;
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
};

/// Writes cards and labels. Each thread needs its own.
class CardWriter {
public:
    CardWriter(const Model& model, const Inference& inference, const Outline& outline, Display display,
               SymbolNames names)
        : model_(model), inference_(inference), outline_(outline), display_(display), types_(std::move(names)) {}

    /// Without a binding, texts are as long as they can get at any sizes, which is what to measure.
    Card card(Member member, const Binding* binding) const;
    /// Its lines break between axes to stay within `columns` characters.
    std::vector<StyledText> label(ValueId value, const Binding* binding, std::size_t columns) const;
    /// For the header of an open block.
    static std::string blockTitle(const Block& block);
    static std::string blockNote(const Block& block);

    Extent measure(Member member, const TextWidth& width) const;
    /// A `crowded` label is one of many side by side, and is kept narrower.
    Extent measureLabel(ValueId value, const TextWidth& width, bool crowded) const;

private:
    Card nodeCard(UnitId id, const Binding* binding) const;
    bool isNumberOrOpaque(ValueId value) const;
    bool onlyNamesTensors(const Node& node, const Attribute& attribute) const;
    StyledText argumentText(const Node& node, const Attribute& attribute, const Binding* binding) const;
    Card blockCard(const Block& block, const Binding* binding) const;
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
