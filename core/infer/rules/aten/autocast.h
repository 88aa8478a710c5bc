#pragma once

#include <vector>

#include "core/infer/call.h"
#include "core/infer/engine.h"

// Under autocast, which operators change precision depends on the device and on PyTorch's version. So there the rules
// give the shapes, and leave each dtype that autocast may change to the file.

namespace shapescope::aten {

/// Call it after the rule of a node.
void heedAutocast(Call& call, const Operator& op);

/// The rows of a table, each with a rule that runs the row's own and then heeds autocast.
template <std::span<const Operator> (*Rows)()>
class Autocasting {
public:
    static std::span<const Operator> rows() {
        static const std::vector<Operator> kRows = wrappedRows();
        return kRows;
    }

private:
    static std::vector<Operator> wrappedRows() {
        std::vector<Operator> all(Rows().begin(), Rows().end());
        for (Operator& row : all) {
            if (row.rule.onCall) row.rule = run;
        }
        return all;
    }

    static void run(Call& call) {
        const Operator* row = call.node().engine().result().nodes[call.node().id()].op;
        const Operator& original = Rows()[static_cast<std::size_t>(row - rows().data())];
        original.rule.onCall(call);
        heedAutocast(call, original);
    }
};

} // namespace shapescope::aten
