#pragma once

#include <fmt/format.h>
#include <QByteArray>

#include "core/analysis/binding.h"
#include "core/symbolic/pool.h"
#include "tests/rules/case_syntax.h"

namespace shapescope::test::cases {

/// Holds what was inferred against what a case expects. It tells what is wrong from what is only unknown.
class Judge {
public:
    Judge(const Inference& inference, const Binding& binding) : inference_(inference), binding_(binding) {}

    const std::vector<std::string>& wrong() const { return wrong_; }
    const std::vector<std::string>& unknown() const { return unknown_; }

    void compare(const std::string& what, const TensorType& type, const Term& expected) {
        if (type.containers->empty() && type.dtype == DType::Unknown && !type.shape) {
            unknown_.push_back(what + " is unknown");
            return;
        }
        const std::string found = wrapperOf(type);
        const std::string wanted = expected.kind == Term::Kind::Tensor ? "a tensor" : expected.text;
        if (found != wanted) {
            const bool saysNothing = type.isOpaque() || (type.containers->empty() && !type.shape);
            auto& problems = saysNothing ? unknown_ : wrong_;
            problems.push_back(fmt::format("{} is {}, not {}", what, found, wanted));
        } else if (expected.kind == Term::Kind::Tensor) {
            compareTensor(what, type, expected);
        } else if (wanted == "@number") {
            compareTensor(what, type, expected.items.at(0));
        } else if (wanted == "@sequence") {
            compareItems(what, type, expected.items);
        } else if (wanted == "@optional") {
            compare(what, inside(type), expected.items.at(0));
        } else if (wanted == "@map") {
            compareDType("the keys of " + what, type.containers->front().key, expected.items.at(0));
            compare(what, inside(type), expected.items.at(1));
        }
    }

    void compareNumber(const std::string& what, MaybeInt found, Int expected) {
        if (!found) {
            unknown_.push_back(what + " is unknown");
        } else if (*found != expected) {
            wrong_.push_back(fmt::format("{} is {}, not {}", what, *found, expected));
        }
    }

private:
    static std::string wrapperOf(const TensorType& type) {
        if (type.isOpaque()) return "opaque";
        if (type.containers->empty()) return type.isNumber ? "@number" : "a tensor";
        const std::string name = containerName(type.containers->front());
        return "@" + name.substr(0, name.find('<'));
    }

    static TensorType inside(TensorType type) {
        type.containers.edit().erase(type.containers->begin());
        return type;
    }

    void compareItems(const std::string& what, const TensorType& type, const std::vector<Term>& expected) {
        if (!type.sequence) {
            unknown_.push_back("the items of " + what + " are unknown");
            return;
        }
        const SequenceFacts& facts = *type.sequence;
        compareNumber("the length of " + what, binding_(facts.length.size), std::ssize(expected));
        for (std::size_t i = 0; i < expected.size(); ++i) {
            const bool isListed = facts.items && i < facts.items->size();
            compare(fmt::format("item {} of {}", i, what), isListed ? (*facts.items)[i] : inside(type), expected[i]);
        }
    }

    void compareDType(const std::string& what, DType dtype, const Term& expected) {
        if (dtype == DType::Unknown) {
            unknown_.push_back("the dtype of " + what + " is unknown");
        } else if (infoOf(dtype).shortName != expected.text) {
            wrong_.push_back(
                fmt::format("the dtype of {} is {}, not {}", what, infoOf(dtype).shortName, expected.text));
        }
    }

    void compareTensor(const std::string& what, const TensorType& type, const Term& expected) {
        compareDType(what, type.dtype, expected);
        if (!type.shape) {
            unknown_.push_back("the rank of " + what + " is unknown");
            return;
        }
        compareNumber("the rank of " + what, std::ssize(*type.shape), std::ssize(expected.shape));
        if (type.shape->size() != expected.shape.size()) return;
        for (std::size_t axis = 0; axis < expected.shape.size(); ++axis)
            compareSize(fmt::format("axis {} of {}", axis, what), (*type.shape)[axis], expected.shape[axis]);
        for (std::size_t i = 0; i < expected.items.size(); ++i) {
            const bool isFollowed = type.contents && i < type.contents->size();
            compareElement(fmt::format("element {} of {}", i, what), isFollowed ? (*type.contents)[i] : Element(),
                           expected.items[i]);
        }
    }

    /// A size that depends on data must be a symbol of that kind, whose range has room for what the runs gave.
    void compareSize(const std::string& what, const Dim& dim, const Extent& expected) {
        const MaybeInt size = binding_.sizeOf(dim);
        const bool varies = expected.least != expected.most;
        if (size && varies) {
            wrong_.push_back(fmt::format("{} is {}, but depends on data", what, *size));
            return;
        }
        if (size || !dim.known()) {
            compareNumber(what, size, expected.least);
            return;
        }
        const Interval range = possibleSizes(dim.size);
        if (range.min > expected.least || range.max < expected.most) {
            wrong_.push_back(fmt::format("{} is kept from {} to {}, but can be {} to {}", what, range.min, range.max,
                                         expected.least, expected.most));
        } else if (!varies) {
            unknown_.push_back(fmt::format("{} is left to the data, but is {}", what, expected.least));
        }
    }

    Interval possibleSizes(Expr size) const {
        for (const Symbol& symbol : inference_.symbols) {
            if (symbol.expr != size) continue;
            return {symbol.range.min, std::min(symbol.range.max, binding_(symbol.limit).value_or(kInfinity))};
        }
        return intervalOf(size, poolOf(size).knowledge().ranges);
    }

    void compareElement(const std::string& what, const Element& element, const Term& expected) {
        const MaybeInt whole = binding_(element.value.size);
        if (!element.real && !whole) {
            unknown_.push_back(what + " is unknown");
            return;
        }
        const double found =
            element.real.value_or(static_cast<double>(whole.value_or(0)) / static_cast<double>(element.denominator));
        if (found != QByteArray::fromStdString(expected.text).toDouble())
            wrong_.push_back(fmt::format("{} is {}, not {}", what, found, expected.text));
    }

    const Inference& inference_;
    const Binding& binding_;
    std::vector<std::string> wrong_;
    std::vector<std::string> unknown_;
};

} // namespace shapescope::test::cases
