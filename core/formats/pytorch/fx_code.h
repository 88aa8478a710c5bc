#pragma once

#include <unordered_map>

#include "core/base/progress.h"
#include "core/io/python/syntax.h"
#include "core/model/builder.h"

namespace shapescope::pytorch {

/// Turns the straight-line Python that torch.fx writes into nodes. A format says where types and sources come from.
class FxCode {
public:
    FxCode(ModelBuilder& builder, GraphId graph) : builder_(builder), model_(builder.model()), graph_(graph) {}
    FxCode(const FxCode&) = delete;
    FxCode& operator=(const FxCode&) = delete;
    virtual ~FxCode() = default;

    /// Returns whether it met a return.
    bool readBody(std::span<const python::Statement> body, const Progress& progress);

protected:
    /// Leaves the present statement out.
    struct NotUnderstood {
        std::string_view cause;
    };

    /// A new value that no node gives, under this variable.
    ValueId define(std::string_view name);

    virtual Metadata sourceOf(const python::Statement& statement) = 0;
    virtual void reportUnreadable(int line, std::string_view cause) = 0;
    /// Whether the format has dealt with the statement itself.
    virtual bool takesOver(const python::Statement& /*statement*/) { return false; }
    /// After the statement has given the value a name.
    virtual void noteAssigned(const python::Statement& /*statement*/, ValueId /*value*/) {}
    /// The graph that a call means by an attribute such as `self.true_graph_0`; empty if it is none.
    virtual GraphId bodyCalled(std::string_view /*attribute*/) { return {}; }

private:
    using Expression = python::Expression;
    using Statement = python::Statement;

    void run(const Statement& statement);
    void standInFor(const Statement& statement);
    void addOutputs(const Argument& returned);
    void assign(const Expression& target, const Argument& value);
    void overwrite(const Argument& before, const Argument& after);
    void bringUpToDate(Argument& argument);
    void noteAutocast(const Node& node);
    Argument finish(Node node, GraphId body = {});
    Argument emit(std::string op, std::vector<Argument> arguments);
    Argument listOf(std::span<const Expression> items);
    Argument subscriptOf(const Expression& index);
    Argument itemOf(const Expression& whole, const Expression& index);
    bool isModule(const Expression& expression) const;
    Argument variable(std::string_view name);
    Argument evaluate(const Expression& expression);
    std::optional<Argument> constantCall(const std::string& function, std::span<const Expression> arguments);
    Argument call(const Expression& function, std::span<const Expression> arguments);

    ModelBuilder& builder_;
    Model& model_;
    GraphId graph_;
    const Statement* statement_ = nullptr;
    std::unordered_map<std::string_view, Argument> variables_;
    std::unordered_map<ValueId, ValueId> successors_;
    UniqueNames names_;
    std::vector<bool> autocasts_; ///< for each region that has been entered, whether it is on
    bool returned_ = false;
};

} // namespace shapescope::pytorch
