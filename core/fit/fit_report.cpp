#include "core/fit/fit_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace shapescope {
namespace {

using FitRecord = nlohmann::ordered_json;

std::string mapText(const SymbolNames& names, const FitMap& map, Int budget) {
    std::string text = fmt::format("\n{} down, {} across: # fits, . does not, and a blank cannot run\n{:>10}",
                                   printable(names[map.up]), printable(names[map.across]), "");
    for (const Int column : map.columns) text += fmt::format(" {}", column);
    auto total = map.totals.begin();
    for (const Int row : map.rows) {
        text += fmt::format("\n{:>10}", row);
        for (const Int column : map.columns) {
            const MaybeInt bytes = *total++;
            const char* mark = bytes <= budget ? "#" : ".";
            text += fmt::format(" {:>{}}", bytes ? mark : "", std::to_string(column).size());
        }
    }
    return text + '\n';
}

FitRecord footprintRecord(const Footprint& footprint) {
    return {{"weight_bytes", footprint.weights},
            {"cache_bytes", footprint.cache},
            {"activation_bytes", footprint.activations},
            {"total_bytes", footprint.total()}};
}

FitRecord mapRecord(const SymbolNames& names, const FitMap& map) {
    FitRecord totals = FitRecord::array();
    for (std::size_t cell = 0; cell < map.totals.size(); ++cell) {
        const MaybeInt bytes = map.totals[cell];
        totals[cell / map.columns.size()].push_back(bytes ? FitRecord(*bytes) : FitRecord());
    }
    return {{"across", names[map.across]},
            {"down", names[map.up]},
            {"columns", map.columns},
            {"rows", map.rows},
            {"total_bytes", totals}};
}

} // namespace

std::string fitVerdict(const FitAnswer& answer) {
    if (!answer.footprint) return fmt::format("It is unknown whether it fits: {}.", answer.whyUnknown);
    return fmt::format("{}: {} of {}.", answer.fits() ? "It fits" : "It does not fit",
                       humanBytes(answer.footprint->total()), humanBytes(answer.budget));
}

std::string fitText(const Document& document, const FitAnswer& answer) {
    const SymbolNames& names = document.inference().names;
    std::string text = fitVerdict(answer) + '\n';
    std::vector<std::string> sizes;
    for (const auto& [name, size] : answer.sizes) sizes.push_back(fmt::format("{}={}", printable(name), size));
    if (!sizes.empty()) text += fmt::format("  {:12} {}\n", "at", joined(sizes, " "));
    if (const std::optional<Footprint>& parts = answer.footprint) {
        for (const auto& [name, bytes] :
             {std::pair{"weights", parts->weights}, {"cache", parts->cache}, {"activations", parts->activations}}) {
            if (bytes > 0) text += fmt::format("  {:12} {}\n", name, humanBytes(bytes));
        }
    }
    text += answer.method + '\n';
    if (!answer.largest.empty()) text += "\nThe largest that fits, each on its own\n";
    for (const LargestFit& fit : answer.largest)
        text += fmt::format("  {:12} {}\n", printable(names[fit.symbol]), largestText(fit));
    return answer.map ? text + mapText(names, *answer.map, answer.budget) : text;
}

std::string fitJson(const Document& document, const FitAnswer& answer) {
    static constexpr std::array kLimits{"budget", "model", "none"}; // as in LargestFit::Limit
    const SymbolNames& names = document.inference().names;
    FitRecord largest = FitRecord::array();
    for (const LargestFit& fit : answer.largest) {
        largest.push_back({{"symbol", names[fit.symbol]},
                           {"size", fit.size ? FitRecord(*fit.size) : FitRecord()},
                           {"limit", kLimits.at(static_cast<std::size_t>(fit.limit))},
                           {"memory", fit.size ? footprintRecord(fit.footprint) : FitRecord()}});
    }
    const FitRecord report{{"budget_bytes", answer.budget},
                           {"fits", answer.footprint ? FitRecord(answer.fits()) : FitRecord()},
                           {"sizes", answer.sizes},
                           {"memory", answer.footprint ? footprintRecord(*answer.footprint) : FitRecord()},
                           {"method", answer.method},
                           {"largest", largest},
                           {"map", answer.map ? mapRecord(names, *answer.map) : FitRecord()}};
    return report.dump(2, ' ', false, FitRecord::error_handler_t::replace) + '\n';
}

} // namespace shapescope
