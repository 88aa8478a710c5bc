#pragma once

#include <unordered_map>

#include "core/base/text.h"
#include "core/infer/inference.h"

namespace shapescope {

struct Flavour;

/// Gives meaning to the text in a file's shapes. Only the inputs, and the file's own list of symbols, make symbols:
/// a name that first turns up at an output was invented by the exporter, and means nothing.
class DeclaredTypes {
public:
    /// Adds the symbols to `result`.
    DeclaredTypes(const Model& model, Inference& result);

    /// By its position among the model's entry inputs.
    const TensorType& input(std::size_t position) const { return inputs_[position]; }
    TensorType resolve(const DeclaredType& declared);

private:
    Expr addSymbol(std::string_view label, const std::string& fallbackName, ValueId input);
    Expr addSymbol(const DeclaredSymbol& declared, const std::string& name, ValueId input);
    Expr inputDim(const DeclaredDim& dim, ValueId input, std::size_t axis);
    Expr known(std::string_view name) const;
    bool isExpression(const std::string& text) const;

    const Model& model_;
    const Flavour& flavour_;
    Inference& result_;
    UniqueNames names_;
    std::unordered_map<std::string, Expr> byText_;
    std::set<std::string, std::less<>> wholeDimTexts_;
    std::vector<TensorType> inputs_;
};

} // namespace shapescope
