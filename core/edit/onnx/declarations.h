#pragma once

#include "core/edit/onnx/draft.h"

// The types that a file states for its values.

namespace shapescope::onnx {

/// Writes the draft's inferred types into ValueInfoProtos. Whatever else those hold stays.
class TypeDeclarer {
public:
    explicit TypeDeclarer(Draft& draft);

    /// Leaves it as it is if not even the dtype is known. Returns whether it is.
    bool declare(Record& info, ValueId value);
    /// Each axis of an input that the file leaves nameless gets the name that the types so far have for it.
    void nameInputAxes();

private:
    DeclaredDim dimOf(Expr size, const DeclaredDim& stated, bool mayMakeUp);

    Draft& draft_;
    const Model& model_;
    const Inference& inference_;
    UniqueNames symbolNames_;
    IdVector<SymbolId, bool> isMentioned_;
};

enum class Declared : std::uint8_t {
    Stated, ///< the values that the file has a type for
    All,
};

/// Gives values their inferred types, in every graph. Returns how many.
Int declareTypes(Draft& draft, Declared which);

/// Gives the main graph's inputs these types.
void declareInputs(Draft& draft, const Assumptions& assumptions);
/// Leaves only the dtype and the rank of all values but the weights and the main graph's inputs.
void forgetSizes(Draft& draft);
/// Of each input axis that is one of these symbols, and has no name in the file.
void nameAxesOf(Draft& draft, const IdVector<SymbolId, bool>& symbols);
/// In every declared size, also inside expressions. Where that leaves only numbers, the size becomes their result.
void replaceSymbols(Draft& draft, const NewNames& replacements);
/// Every text that the file has for a size.
std::vector<std::string> declaredSizeNames(Draft& draft);

} // namespace shapescope::onnx
