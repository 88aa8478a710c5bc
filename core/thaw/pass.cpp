#include "core/thaw/pass.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"

namespace shapescope::thaw {
namespace {

constexpr std::string_view kSizeArguments =
    "shape size sizes output_size repeats split split_sizes start starts end ends limit";

Sizes shapeOfPattern(const Pattern& pattern) {
    Sizes shape = pattern.pieces.front().merged;
    for (const Pattern::Piece& piece : pattern.pieces | std::views::drop(1))
        shape[pattern.joinedAxis] = shape[pattern.joinedAxis] + piece.merged[pattern.joinedAxis];
    return shape;
}

} // namespace

Pass::Pass(const Model& model, const Trace& trace, Picks picks, const Progress& progress)
    : progress_(progress), trace_(trace), bench_(model, trace, progress), choices_(std::move(picks)) {}

std::optional<Refusal> Pass::run(std::size_t& steps) {
    const std::vector<NodeId>& order = bench_.model().mainGraph().order;
    std::unordered_map<NodeId, std::size_t> positions;
    try {
        for (std::size_t at = 0; at < order.size();) {
            if (steps == 0) return Refusal{order[at], "there are too many readings of its constants to try", true};
            steps -= 1;
            reach_ = std::max(reach_, at);
            progress_.throwIfCancelled();
            positions[order[at]] = at;
            const NodeId earlier = visit(order[at]);
            at = earlier ? positions.at(earlier) : at + 1;
        }
        reach_ = order.size();
        checkOutputs();
    } catch (const Refusal& refusal) {
        return refusal;
    }
    return std::nullopt;
}

NodeId Pass::visit(NodeId id) {
    constexpr std::size_t kMostRepetitions = 64;
    for (Repetitions repetitions; repetitions.size() < kMostRepetitions;) {
        bench_.reset(id);
        sizes_.erase(id);
        operands_.erase(id);
        growConstants(id);
        repeatOperands(id, repetitions);
        const bool isView = hasTrait(bench_.op(id), Trait::View);
        std::optional<Remedy> remedy = fitIndices(id);
        const std::optional<Reading> reading = isView ? readView(id) : std::nullopt;
        if (!remedy && !isView) giveSizes(id);
        if (!remedy) remedy = infer(id);
        if (remedy && !remedy->repeated) return remedy->redoFrom;
        if (remedy) {
            repetitions.push_back(*remedy->repeated);
            continue;
        }
        requireKnownResults(id);
        if (isView) followView(id, reading);
        if (!isView) axes_.follow(id);
        samples_.check(id);
        silent_.check(id);
        return {};
    }
    throw Refusal{id, "too many of its operands lack the batch"};
}

void Pass::giveOperand(NewOperand change) {
    const ValueId old = bench_.operand(change.node, change.input);
    change.dtype = bench_.type(old).dtype;
    change.before = bench_.shape(old);
    TensorType type{change.dtype, Shape(change.after.begin(), change.after.end())};
    type.fromData = bench_.type(old).fromData;
    const ValueId given = bench_.give(change.node, change.input, std::move(type));
    const auto* pattern = std::get_if<Pattern>(&change.how);
    if (pattern || std::holds_alternative<Triangle>(change.how))
        amendments_.operands[given] = {change.node, change.input};
    const auto countsSamples = [&](const Pattern::Piece& piece) {
        return std::ranges::any_of(piece.steps,
                                   [&](const auto& step) { return trace_.hasBatch(piece.shape[step.first]); });
    };
    if (std::holds_alternative<Offsets>(change.how) || (pattern && std::ranges::any_of(pattern->pieces, countsSamples)))
        samples_.trust(given);
    operands_[change.node].push_back(std::move(change));
}

void Pass::growConstants(NodeId id) {
    for (auto entry = amendments_.growth.lower_bound({id, 0}); entry != amendments_.growth.end(); ++entry) {
        const auto& [key, growth] = *entry;
        if (key.first != id) break;
        const Value& value = bench_.model().values[bench_.operand(id, key.second)];
        const auto& [axis, parts] = *growth.rbegin();
        Expr size = 0;
        for (const Factors& part : parts) size = size + thaw::productOf(part);
        NewOperand change{id, key.second};
        if (auto pattern = value.constant ? patternIn(trace_, value.constant, growth) : std::nullopt) {
            change.after = shapeOfPattern(*pattern);
            change.how = std::move(*pattern);
        } else if (auto triangle =
                       value.constant && growth.size() == 1 ? triangleIn(value.constant, axis) : std::nullopt) {
            change.after = bench_.shape(bench_.operand(id, key.second));
            change.after[triangle->rowAxis] = change.after.back() = size;
            change.how = *triangle;
        } else {
            throw Refusal{id, fmt::format("its weight {} is made for {} = {}", value.label(), bench_.text(size),
                                          trace_.of(size))};
        }
        giveOperand(std::move(change));
    }
}

void Pass::repeatOperands(NodeId id, const Repetitions& repetitions) {
    for (const auto& [input, repetition] : repetitions) {
        Sizes shape = bench_.shape(bench_.operand(id, input));
        shape[repetition.axis] = shape[repetition.axis] * repetition.times;
        giveOperand({.node = id, .input = input, .after = std::move(shape), .how = repetition});
    }
}

void Pass::giveSizes(NodeId id) {
    for (const std::string_view name : words(kSizeArguments)) {
        std::optional<Numbers> argument = bench_.numbers(id, name);
        if (!argument) continue;
        const Sizes before = argument->values;
        silent_.reread(id, *argument);
        for (std::size_t i = 0; i < before.size(); ++i) {
            const auto amended = amendments_.sizes.find({id, argument->name, i});
            if (amended != amendments_.sizes.end()) argument->values[i] = amended->second;
        }
        if (argument->isFixed && argument->values != before)
            throw Refusal{id, fmt::format("its attribute {} cannot be computed in this operator set", name)};
        if (argument->isFixed) continue;
        amendments_.arguments[bench_.give(id, *argument)] = {id, *argument};
        if (argument->values != before)
            sizes_[id].push_back({id, argument->name, argument->input, before, argument->values});
    }
}

Factors Pass::rowOfFactors(ValueId value, std::size_t first, std::size_t last) {
    Factors row;
    for (std::size_t axis = first; axis < last; ++axis)
        std::ranges::copy(axes_.of(value, axis), std::back_inserter(row));
    return row;
}

std::optional<Reading> Pass::readView(NodeId id) {
    const ValueId operand = bench_.operand(id, 0);
    const Sizes shape = bench_.shape(operand);
    std::optional<Numbers> argument = bench_.numbers(id, "shape size sizes");
    if (!argument || std::ranges::none_of(shape, [&](Expr size) { return trace_.isFreed(size); })) return std::nullopt;
    // One that names an axis only takes that apart.
    const std::optional<Numbers> only = bench_.numbers(id, "dim");
    const auto rank = std::ssize(shape);
    const auto first = static_cast<std::size_t>(only ? (trace_.of(only->values.front()) % rank + rank) % rank : 0);
    const Factors row = rowOfFactors(operand, first, only ? first + 1 : shape.size());
    Sizes target = argument->values;
    for (std::size_t axis = 0; axis < std::min(target.size(), shape.size()); ++axis) {
        if (target[axis] == 0) target[axis] = shape[axis];
    }
    std::vector<Reading> readings = readingsOf(trace_, row, target);
    if (readings.empty()) return std::nullopt;

    const auto isUnsure = [&](Expr factor) {
        return trace_.isFreed(factor) && !trace_.hasBatch(factor) && trace_.of(factor) == 1;
    };
    const bool isSpelled = spells(trace_, target, readings.front());
    Fork fork{bench_.text(row) + bench_.text(target),
              id,
              {},
              !isSpelled && (readings.front().splits || std::ranges::any_of(row, isUnsure))};
    for (const Reading& each : readings) fork.readings.push_back(bench_.text(each.sizes()));
    Reading reading = std::move(readings[choices_.choose(std::move(fork))]);
    if (!spells(trace_, target, reading)) {
        if (argument->isFixed) throw Refusal{id, "its shape cannot be computed in this operator set"};
        sizes_[id].push_back(
            {id, argument->name, argument->input, argument->values, reading.sizes(), shape, reading.splits});
        argument->values = reading.sizes();
        bench_.give(id, *argument);
    }
    if (only) return std::nullopt;
    return reading;
}

void Pass::followView(NodeId id, const std::optional<Reading>& reading) {
    const ValueId operand = bench_.operand(id, 0);
    const ValueId result = bench_.node(id).outputs.empty() ? ValueId() : bench_.node(id).outputs.front();
    if (!result) return;
    if (reading) return axes_.set(result, reading->axes);
    const Sizes shape = bench_.shape(result);
    if (std::ranges::none_of(shape, &Expr::isSymbolic)) return axes_.set(result, {});
    std::vector<Reading> readings = readingsOf(trace_, rowOfFactors(operand, 0, bench_.shape(operand).size()), shape);
    std::erase_if(readings, [&](const Reading& each) { return !spells(trace_, shape, each); });
    const auto hasBatch = [&](Expr size) { return trace_.hasBatch(size); };
    if (readings.empty() && bench_.type(result).fromData && std::ranges::any_of(shape, hasBatch))
        throw Refusal{id, "it would mix the samples of a batch"};
    axes_.set(result, readings.empty() ? std::vector<Factors>() : readings.front().axes);
}

std::optional<Remedy> Pass::infer(NodeId id) {
    const Inference& inference = bench_.inference();
    const auto learnt = [&] { return inference.symbols.size() + inference.conditions.size(); };
    const std::size_t before = learnt();
    std::vector<Constraint> demands;
    {
        const Ledger::Trial trial(bench_.ledger());
        bench_.infer(id);
        if (trial.failure()) throw Refusal{id, "its operands do not fit each other at other sizes"};
        demands = trial.constraints();
    }
    for (const Constraint& demand : demands) {
        if (demand.node != id && !trace_.leavesFree(demand))
            throw Refusal{demand.node, "it needs " + describe(demand, inference.names) + ", and lies inside a body"};
        if (std::optional<Remedy> remedy = solver_.solve(id, demand)) return remedy;
    }
    if (!demands.empty() || learnt() != before) bench_.infer(id);
    return std::nullopt;
}

void Pass::requireKnownResults(NodeId id) {
    bool takesFreed = false;
    bench_.node(id).forEachOperand([&](ValueId operand) {
        takesFreed =
            takesFreed || std::ranges::any_of(bench_.shape(operand), [&](Expr size) { return trace_.isFreed(size); });
    });
    for (const ValueId result : bench_.node(id).outputs) {
        const bool isNeeded = result && (!bench_.model().values[result].consumers.empty() ||
                                         bench_.model().values[result].kind == ValueKind::Output);
        if (takesFreed && isNeeded && bench_.type(result).isTensor() && !bench_.type(result).hasWholeShape())
            throw Refusal{id, "the shape of its result is unknown, so the sizes cannot be followed past it"};
    }
}

void Pass::checkOutputs() {
    for (const ValueId output : bench_.model().mainGraph().outputs) {
        for (const Expr size : bench_.type(output).fromData ? Sizes() : bench_.shape(output)) {
            const std::vector<Axes::Sighting> like = axes_.sightingsOf(size.constant().value_or(0));
            if (like.empty() || size == 1) continue;
            throw Refusal{
                bench_.model().values[output].producer,
                fmt::format("the size {} of the output {} may be fixed, or may stand for {}", bench_.text(size),
                            bench_.model().values[output].label(), bench_.text(like.front().size))};
        }
    }
}

Repairs Pass::takeRepairs() {
    Inference& inference = bench_.inference();
    Repairs repairs{inference.pool, inference.names};
    for (const ValueId input : bench_.model().mainGraph().inputs) {
        const Sizes shape = sizesOf(bench_.type(input).shape.value_or(Shape()));
        for (std::size_t axis = 0; axis < shape.size() && bench_.type(input).isTensor(); ++axis) {
            if (asSymbol(shape[axis])) repairs.sources.try_emplace(asSymbol(shape[axis]), InputAxis{input, axis});
        }
    }
    for (const NodeId id : bench_.model().mainGraph().order) {
        std::ranges::move(sizes_[id], std::back_inserter(repairs.sizes));
        std::ranges::move(operands_[id], std::back_inserter(repairs.operands));
    }
    return repairs;
}

} // namespace shapescope::thaw
