#pragma once

#include <deque>

#include "core/infer/rule_context.h"

namespace shapescope {

struct Dialect;

/// A node that is a call, as its rule sees it: arguments by name, each a constant, an input or a mix of both.
/// A name may list other spellings, as in "dim|axis". Getters throw as RuleContext's do.
class Call {
public:
    /// Runs the rule and sets the node's outputs from its results.
    static void run(RuleContext& node, const Operator& op);

    RuleContext& node() { return node_; }
    const Dialect& dialect() const;
    Ledger& ledger() { return node_.ledger(); }
    /// The operator's name without its namespace and overload.
    std::string_view name() const { return name_; }

    /// None if it is absent.
    const Argument& argument(std::string_view name) const;
    bool has(std::string_view name) const;
    /// A constant gets the type that it would have as a plain number, or as a list of them.
    const TensorType& value(const Argument& argument);
    const TensorType& tensor(std::string_view name);
    const Shape& shape(std::string_view name, std::size_t least = 0, std::size_t most = SIZE_MAX);
    /// The first argument.
    const TensorType& self() { return tensor(first_); }
    const Shape& shape(std::size_t least = 0, std::size_t most = SIZE_MAX) { return shape(first_, least, most); }
    /// The tensors of a list.
    std::vector<TensorType> tensors(std::string_view name);

    /// A number, or those of a list or a small tensor. Some may be unknown.
    Contents elements(const Argument& argument);
    Shape numbers(std::string_view name);
    Dim number(std::string_view name);
    Dim number(std::string_view name, const Dim& fallback) { return has(name) ? number(name) : fallback; }
    /// Numbers that cannot be negative. One that depends on data becomes a symbol.
    Shape sizes(std::string_view name);
    /// `count` numbers, of which one may stand for all.
    Shape perAxis(std::string_view name, std::size_t count, const Dim& fallback);
    std::vector<Int> integers(std::string_view name);
    Int integer(std::string_view name);
    Int integer(std::string_view name, Int fallback) { return has(name) ? integer(name) : fallback; }
    bool flag(std::string_view name, bool fallback = false) { return integer(name, fallback ? 1 : 0) != 0; }
    std::string text(std::string_view name, std::string_view fallback) const;

    /// A result starts with the dtype that the operator's row gives it.
    TensorType& result(std::size_t position = 0);
    void give(Shape shape) { give(0, std::move(shape)); }
    void give(std::size_t position, Shape shape);
    void give(TensorType type) { result() = std::move(type); }
    /// For an operator that returns a list of tensors, or a sequence of a length that is not a constant.
    void giveList(std::vector<TensorType> items);
    void setMacs(const Dim& macs) { node_.setMacs(macs); }
    /// Whether each tensor of a list that it returns is an output of its own.
    bool spreadsLists() const;

private:
    Call(RuleContext& node, const Operator& op);
    void applyRule();
    void keepTypeOf(const TensorType& target);
    void deliver();
    void spread();

    RuleContext& node_;
    const Operator& op_;
    std::string_view name_;
    std::string_view first_;
    std::vector<std::pair<std::string_view, Argument>> arguments_;
    std::forward_list<TensorType> constants_;
    std::deque<TensorType> results_;
    bool givesList_ = false;
};

/// A plain number, or a list of them.
TensorType numberType(DType dtype, const Element& element);
TensorType numberListType(const Shape& numbers);
/// Something that is no number and no tensor: a device, a string, None.
TensorType opaqueType();

} // namespace shapescope
