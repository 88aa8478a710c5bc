#include "ui/web/page_tables.h"

#include <fmt/format.h>

#include "core/symbolic/polynomial.h"

namespace shapescope {

std::string dumpForPage(const PageJson& json) {
    return json.dump(-1, ' ', false, PageJson::error_handler_t::replace);
}

std::string cssColor(const QColor& color) {
    const std::string alpha = color.alpha() == 255 ? "" : fmt::format("{:02x}", color.alpha());
    return color.name().toStdString() + alpha;
}

std::size_t RecordPool::add(PageJson record) {
    const auto [entry, isNew] = positions_.try_emplace(dumpForPage(record), all_.size());
    if (isNew) all_.push_back(std::move(record));
    return entry->second;
}

PageJson PageFormulas::add(Expr expr) {
    if (!expr.known()) return nullptr;
    if (const auto found = known_.find(expr); found != known_.end()) return found->second;
    const std::size_t position = expressions_.add(termsRecord(expr));
    known_.emplace(expr, position);
    return position;
}

PageJson PageFormulas::termsRecord(Expr expr) {
    static constexpr std::array kAtomNames{"symbol", "div", "min", "max"}; // as in Atom::Kind
    PageJson terms = PageJson::array();
    for (const Term& term : termsOf(expr)) {
        PageJson factors = PageJson::array();
        for (const Atom* atom : term.factors) {
            const char* name = kAtomNames.at(static_cast<std::size_t>(atom->kind));
            factors.push_back(atom->kind == Atom::Kind::Symbol ? PageJson::array({name, atom->symbol.index()})
                                                               : PageJson::array({name, add(atom->a), add(atom->b)}));
        }
        // As text, because JavaScript would round a large number.
        terms.push_back(PageJson::array({std::to_string(term.coefficient), std::move(factors)}));
    }
    return terms;
}

std::size_t PageFormulas::addCost(Member member) {
    const Document& document = *source_.document;
    const Outline& outline = *source_.outline;
    PageJson parts = PageJson::array();
    const auto addPart = [&](NodeId node, Int count) {
        parts.push_back(PageJson::array({add(document.inference().nodes[node].macs), count}));
    };
    if (member.block) {
        for (const auto& [node, count] : summaryOf(document.model(), document.inference(), outline, member.block).costs)
            addPart(node, count);
    } else if (const NodeId node = outline.folded.units[member.unit].node) {
        addPart(node, 1);
    }
    return costs_.add(std::move(parts));
}

PageJson PageFormulas::spans(const StyledText& text, const Theme& theme) {
    PageJson records = PageJson::array();
    for (const Span& span : withoutAxes(text)) {
        PageJson& record = records.emplace_back(PageJson::array({span.text, cssColor(theme.of(span))}));
        if (span.source) record.push_back({{"size", add(*span.source)}});
    }
    return records;
}

} // namespace shapescope
