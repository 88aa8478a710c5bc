#pragma once

#include "core/base/text.h"
#include "core/edit/onnx/patch.h"
#include "core/symbolic/polynomial.h"
#include "core/thaw/thaw.h"

namespace shapescope::onnx {

/// Adds nodes and constants to a Patch, in the model's own operator set. Each function returns the name of a value.
class GraphMaker {
public:
    GraphMaker(const Model& model, const thaw::Repairs& repairs, Patch& patch);

    /// New nodes go before this one. Later calls must not name an earlier node.
    void moveTo(NodeId node) { before_ = node; }

    /// Throws Error if the operator set is older than `since`.
    std::string node(std::string_view op, Int since, std::vector<std::string> inputs,
                     std::vector<Attribute> attributes = {});
    std::string constant(DType dtype, std::vector<Int> dims, const std::vector<double>& numbers);
    std::string integers(const std::vector<Int>& numbers);
    /// A vector of int64, which is computed from the sizes of the inputs.
    std::string vector(const thaw::Sizes& sizes);
    std::string scalar(Expr size);
    std::string cast(const std::string& value, DType from, DType to);
    /// 0 up to `count`, along one axis of a tensor of this rank.
    std::string positions(Expr count, std::size_t axis, std::size_t rank);

private:
    std::string element(Expr size);
    std::string atom(const Atom& atom);

    const Model& model_;
    const thaw::Repairs& repairs_;
    Patch& patch_;
    Int opset_;
    NodeId before_;
    UniqueNames names_;
    std::map<std::string, std::string> made_; ///< by a text of what each is, so that nothing is made twice
};

} // namespace shapescope::onnx
