#include "core/edit/graphnet/constraints_text.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope::graphnet {
namespace {

class ConstraintsText {
public:
    ConstraintsText(const Model& model, const Inference& inference) : model_(model), inference_(inference) {}

    std::string run() {
        std::string shapes;
        for (const ValueId id : model_.mainGraph().values) {
            const Value& value = model_.values[id];
            const bool isTensorParameter = !value.producer && value.declared->shape && !value.declared->number;
            if (isTensorParameter) shapes += fmt::format("    ([{}], \"{}\"),\n", shapeOf(id), value.name);
        }
        std::string definitions;
        std::vector<std::string> names;
        std::vector<std::string> examples;
        for (const auto& [name, example] : examples_) {
            definitions += fmt::format("{0} = Symbol(\"{0}\")\n", name);
            names.push_back(name);
            examples.push_back(fmt::format("{}: {}", name, example));
        }
        return fmt::format(
            "from sympy import Symbol\n\n{}\ndynamic_dim_constraint_symbols = [{}]\n\n"
            "dynamic_dim_constraint_symbol2example_value = {{{}}}\n\ndynamic_dim_constraint_relations = []\n\n"
            "dynamic_dim_constraint_input_shapes = [\n{}]\n",
            definitions, joined(names, ", "), joined(examples, ", "), shapes);
    }

private:
    MaybeInt exampleOf(const DeclaredDim& dim) const {
        if (const auto* size = std::get_if<Int>(&dim)) return *size;
        for (const auto& symbol : model_.symbols) {
            if (dim == DeclaredDim(symbol.name)) return symbol.example;
        }
        return std::nullopt;
    }

    std::string shapeOf(ValueId id) {
        const Value& value = model_.values[id];
        const std::vector<DeclaredDim>& declared = value.declared->shape.value();
        const auto whatIf = inference_.assumptions.inputs.find(model_.inputKey(id));
        const auto& wanted = whatIf == inference_.assumptions.inputs.end() ? declared : whatIf->second.shape.value();
        std::vector<std::string> dims;
        for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
            const MaybeInt example = axis < declared.size() ? exampleOf(declared[axis]) : std::nullopt;
            const auto* name = std::get_if<std::string>(&wanted[axis]);
            // The other files of the sample keep the sizes that they have.
            if (!example || (name ? !inference_.findSymbol(*name) : wanted[axis] != DeclaredDim(*example)))
                throw Error(fmt::format("axis {} of {} must keep its size, or be a symbol", axis, value.name));
            dims.push_back(name ? inference_.names[inference_.findSymbol(*name)] : std::to_string(*example));
            if (name) examples_.emplace(dims.back(), *example);
        }
        return joined(dims, ", ");
    }

    const Model& model_;
    const Inference& inference_;
    std::map<std::string, Int> examples_;
};

} // namespace

std::string constraintsText(const Model& model, const Inference& inference) {
    return ConstraintsText(model, inference).run();
}

} // namespace shapescope::graphnet
