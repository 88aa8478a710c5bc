#pragma once

#include <unordered_map>

#include "core/analysis/binding.h"
#include "core/analysis/short_forms.h"

namespace shapescope {

/// A run of text in one colour.
struct Span {
    enum class Style : std::uint8_t { Plain, Muted, Unknown, DType, Symbol, Bound };

    std::string text;
    Style style = Style::Plain;
    SymbolId symbol = {};
    DType dtype = DType::Unknown;
    std::optional<std::uint16_t> axis = {}; ///< whose size it is a part of
    std::optional<Expr> source = {}; ///< of a number that holds only at some sizes; unknown if no expression gives it
};

using StyledText = std::vector<Span>;

void append(StyledText& text, const Span& span);
void append(StyledText& text, const StyledText& more);
std::string plainText(const StyledText& text);
StyledText styled(const std::vector<ExprPiece>& pieces);

/// The same text in as few spans as its colours allow, which is how to paint it.
StyledText withoutAxes(const StyledText& text);
/// A type's text in runs, each with the axis that it shows, if it shows one.
std::vector<std::pair<std::optional<std::size_t>, StyledText>> splitByAxis(const StyledText& text);
/// The axis that this character of a type's text shows. What lies between two axes counts for the first.
std::optional<std::size_t> axisAtColumn(const StyledText& text, std::size_t column);

/// Writes types for people. It remembers how each expression prints, so each thread needs its own.
class TypeWriter {
public:
    /// With `forms`, which must outlive it, it writes those in place of the expressions that they stand for.
    explicit TypeWriter(SymbolNames names, const ShortForms* forms = nullptr)
        : names_(std::move(names)), forms_(forms) {}

    const SymbolNames& names() const { return names_; }
    /// `value` in the expression's colour, or else the expression.
    StyledText size(Expr expr, MaybeInt value = {}) const;
    /// "[batch, 3]"; with a binding, a number wherever it has one.
    StyledText shape(const TensorType& type, const Binding* binding = nullptr) const;
    /// "[2, _]": only numbers, and a blank for a size that still needs a value.
    StyledText sizes(const Shape& axes, const Binding& binding) const;
    /// "f32 [batch, 3]" or "sequence<f32 [3]>"
    StyledText type(const TensorType& type, const Binding* binding = nullptr) const;
    /// The first `limit` elements of a type that has contents: "[batch, 12, 64]" or "0.5".
    StyledText contents(const TensorType& type, std::size_t limit, const Binding* binding = nullptr) const;

private:
    StyledText number(const TensorType& type, const Binding* binding) const;

    std::vector<ExprPiece> piecesOf(Expr expr) const;

    SymbolNames names_;
    const ShortForms* forms_;
    mutable std::unordered_map<Expr, StyledText> printed_;
};

/// An unknown size counts too, because inference at given sizes may still find it.
bool hasSymbolicSize(const TensorType& type);

/// An attribute's value on one line, with at most `limit` items of a list. Inputs go by name, or by `inputText`.
std::string attributeText(const Model& model, const Node& node, const Attribute& attribute, std::size_t limit,
                          const std::function<std::string(ValueId)>& inputText = {});
std::string declaredText(const DeclaredType& type);
std::string quantisationText(const Quantisation& scaling);
/// "≥ 1", "1 to 512" or "= 2".
std::string rangeText(Interval range);

} // namespace shapescope
