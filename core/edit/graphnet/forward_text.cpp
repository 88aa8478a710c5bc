#include "core/edit/graphnet/forward_text.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/findings/source_line.h"
#include "core/formats/graphnet/sample.h"
#include "core/symbolic/polynomial.h"

namespace shapescope::graphnet {
namespace {

using python::Expression;
using Row = std::vector<const Expression*>; ///< with null for a part that is left out

void visitAll(const Expression& expression, const std::function<void(const Expression&)>& visit) {
    visit(expression);
    for (const Expression& item : expression.items) visitAll(item, visit);
}

/// Each run of `count` expressions that could be one argument: a list, a lone argument, or a call's last arguments.
std::vector<Row> argumentRows(const Expression& whole, std::size_t count) {
    std::vector<Row> rows;
    visitAll(whole, [&](const Expression& expression) {
        const bool isCall = expression.kind == Expression::Kind::Call;
        Row items;
        for (const Expression& item : expression.items | std::views::drop(isCall ? 1 : 0)) {
            const bool isKeyword = item.kind == Expression::Kind::Keyword;
            if (isCall && count == 1) rows.push_back({isKeyword ? item.items.data() : &item});
            if (!isKeyword) items.push_back(&item);
        }
        if (expression.isSequence() && items.size() == count) rows.push_back(items);
        if (isCall && count > 1 && items.size() >= count)
            rows.emplace_back(items.end() - static_cast<std::ptrdiff_t>(count), items.end());
    });
    return rows;
}

/// The starts or the ends of the slices that have either.
Row boundRow(const Expression& whole, bool wantsEnds) {
    Row row;
    visitAll(whole, [&](const Expression& expression) {
        const bool isCall = expression.kind == Expression::Kind::Call && expression.items[0].isName("slice");
        if (!isCall && expression.kind != Expression::Kind::Slice) return;
        Row bounds;
        for (const Expression& item : expression.items | std::views::drop(isCall ? 1 : 0))
            bounds.push_back(item.isName("None") || item.kind == Expression::Kind::Missing ? nullptr : &item);
        if (bounds.size() == 1) bounds.insert(bounds.begin(), nullptr);
        if (bounds.size() >= 2 && (bounds[0] || bounds[1])) row.push_back(bounds[wantsEnds ? 1 : 0]);
    });
    return row;
}

/// A view's -1 takes what is left at any size.
bool needsRewriting(const thaw::NewSizes& change, std::size_t i) {
    return change.before[i] != change.after[i] && !(change.viewed && change.before[i] == -1);
}

bool spellsArgument(const Row& row, const thaw::NewSizes& change) {
    if (row.size() != change.before.size()) return false;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const MaybeInt written = row[i] ? python::integerValue(*row[i]) : std::nullopt;
        if (written ? change.before[i] != *written : needsRewriting(change, i)) return false;
    }
    return true;
}

/// Of a number, with its sign.
std::string_view textOfNumber(const Expression& number) {
    if (number.items.empty()) return number.text;
    return {number.text.begin(), number.items.front().text.end()};
}

class ForwardText {
public:
    ForwardText(std::string_view code, const Model& model, const thaw::Repairs& repairs)
        : code_(code), model_(model), repairs_(repairs), module_(python::parse(code)), variables_(repairs.names) {
        const python::Statement* forward = findForward(module_);
        if (!forward || forward->body.empty()) throw Error("the file has changed since it was opened; open it again");
        first_ = &forward->body.front();
        for (const python::Statement& statement : forward->body) statements_[statement.line] = &statement;
        UniqueNames taken;
        for (const Value& value : model.values) taken.take(value.name);
        for (std::string& name : variables_) name = taken.make(name);
    }

    std::string run() {
        for (const thaw::NewSizes& change : repairs_.sizes) rewrite(change);
        for (const thaw::NewOperand& change : repairs_.operands) rewrite(change);
        defineSymbols();
        std::string text;
        const char* done = code_.data();
        for (const auto& [start, replacement] : replacements_) {
            text.append(done, start).append(replacement.second);
            done = start + replacement.first;
        }
        return text.append(done, code_.data() + code_.size());
    }

private:
    const python::Statement& statementOf(NodeId node) const {
        const SourceLine line = findSourceLine(model_, node).value_or(SourceLine());
        const auto found = statements_.find(line.number().value_or(0));
        if (found == statements_.end()) throw Error("the file has changed since it was opened; open it again");
        return *found->second;
    }

    [[noreturn]] void refuse(NodeId node, std::string_view what) const {
        throw Error(fmt::format("model.py:{} cannot be rewritten: {}", statementOf(node).line, what));
    }

    std::string sizeText(Expr size) {
        for (const SymbolId symbol : symbolsOf(size)) used_.insert(symbol);
        return print(size, variables_);
    }

    void rewrite(const thaw::NewSizes& change) {
        const python::Statement& statement = statementOf(change.node);
        Expression whole{.items = statement.targets};
        whole.items.push_back(statement.value);
        const bool isBound = hasWord("starts ends", change.argument);
        std::vector<Row> rows = isBound ? std::vector<Row>(1, boundRow(whole, change.argument == "ends"))
                                        : argumentRows(whole, change.before.size());
        std::erase_if(rows, [&](const Row& row) { return !spellsArgument(row, change); });
        if (rows.size() != 1) refuse(change.node, fmt::format("its {} is not written out once", change.argument));
        for (std::size_t i = 0; i < change.after.size(); ++i) {
            if (!needsRewriting(change, i)) continue;
            const std::string_view old = textOfNumber(*rows.front()[i]);
            replacements_[old.data()] = {old.size(), sizeText(change.after[i])};
        }
    }

    void rewrite(const thaw::NewOperand& change) {
        const std::string& operand = model_.values[model_.nodes[change.node].inputs[change.input]].name;
        const auto* repetition = std::get_if<thaw::Repetition>(&change.how);
        if (!repetition) refuse(change.node, fmt::format("{} would have to be made anew", operand));
        std::vector<std::string_view> mentions;
        // Each parameter goes by its name in lower case.
        visitAll(statementOf(change.node).value, [&](const Expression& each) {
            if (each.isName(operand) || each.isName(asciiLower(operand))) mentions.push_back(each.text);
        });
        if (mentions.size() != 1) refuse(change.node, fmt::format("it does not name {} once", operand));
        std::vector<std::string> times(change.before.size(), "1");
        times[repetition->axis] = sizeText(repetition->times);
        replacements_[mentions[0].data() + mentions[0].size()].second +=
            fmt::format(".repeat({})", joined(times, ", "));
    }

    void defineSymbols() {
        const std::string_view before(code_.data(), first_->source.data());
        const std::string_view newLine = before.substr(before.find_last_not_of("\r\n \t") + 1);
        for (const SymbolId symbol : used_) {
            const auto source = repairs_.sources.find(symbol);
            if (source == repairs_.sources.end())
                throw Error(fmt::format("{} is the size of no input", repairs_.names[symbol]));
            replacements_[first_->source.data()].second +=
                fmt::format("{} = {}.size({}){}", variables_[symbol], model_.values[source->second.input].name,
                            source->second.axis, newLine);
        }
    }

    std::string_view code_;
    const Model& model_;
    const thaw::Repairs& repairs_;
    std::vector<python::Statement> module_;
    const python::Statement* first_ = nullptr;
    std::map<Int, const python::Statement*> statements_; ///< of `forward`, by their lines
    SymbolNames variables_;
    std::set<SymbolId> used_;
    std::map<const char*, std::pair<std::size_t, std::string>> replacements_; ///< of so many bytes from there
};

} // namespace

std::string repairedCode(std::string_view code, const Model& model, const thaw::Repairs& repairs) {
    return ForwardText(code, model, repairs).run();
}

} // namespace shapescope::graphnet
