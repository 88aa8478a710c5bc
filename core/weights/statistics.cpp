#include "core/weights/statistics.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

namespace shapescope {
namespace {

constexpr Int kChunk = 1 << 18;

template <typename Visit>
void forEachElement(RealReader& reader, const Progress& progress, std::string_view stage, Visit visit) {
    for (Int first = 0; first < reader.count(); first += kChunk) {
        progress.report(stage, static_cast<std::size_t>(first), static_cast<std::size_t>(reader.count()));
        std::ranges::for_each(reader.numbers(first, std::min(kChunk, reader.count() - first)), std::ref(visit));
    }
}

} // namespace

Grid::Grid(const StoredTensor& tensor) {
    // Last axes of a few elements, such as a kernel's, would give a map that is only a thin strip.
    constexpr Int kFew = 16;
    std::size_t split = tensor.dims.size();
    while (split > (tensor.dims.size() == 1 ? 0 : 1) && columns < kFew)
        columns = checkedMultiply(columns, tensor.dims[--split]).value_or(0);
    rows = productOf(std::span(tensor.dims).first(split)).value_or(0);
}

Statistics statisticsOf(RealReader& reader, const Progress& progress) {
    Statistics result{.min = INFINITY, .max = -INFINITY};
    long double sum = 0;
    forEachElement(reader, progress, "Finding the range", [&](double number) {
        (std::isnan(number) ? result.nans : std::isinf(number) ? result.infinities : result.finite) += 1;
        if (!std::isfinite(number)) return;
        result.zeros += number == 0 ? 1 : 0;
        result.min = std::min(result.min, number);
        result.max = std::max(result.max, number);
        sum += number;
    });
    if (result.finite == 0) result.min = result.max = 0;
    const auto count = static_cast<long double>(std::max<Int>(result.finite, 1));
    result.mean = static_cast<double>(sum / count);

    const Grid grid(reader.tensor());
    result.cellRows = std::min(grid.rows, Statistics::kMostCells);
    result.cellColumns = std::min(grid.columns, Statistics::kMostCells);
    result.cells.resize(static_cast<std::size_t>(result.cellRows * result.cellColumns));
    result.histogram.resize(Statistics::kBins);
    const auto share = [](Int part, Int whole) {
        return static_cast<double>(part) / static_cast<double>(std::max<Int>(whole, 1));
    };
    const double halfRange = result.max / 2 - result.min / 2; // the whole one may overflow
    long double squares = 0;
    Int row = 0;
    Int column = 0;
    forEachElement(reader, progress, "Counting", [&](double number) {
        const Int down =
            std::min(static_cast<Int>((static_cast<double>(row) + 0.5) * share(result.cellRows, grid.rows)),
                     result.cellRows - 1);
        const Int across =
            std::min(static_cast<Int>((static_cast<double>(column) + 0.5) * share(result.cellColumns, grid.columns)),
                     result.cellColumns - 1);
        double& cell = result.cells[static_cast<std::size_t>(down * result.cellColumns + across)];
        if (++column == grid.columns) {
            column = 0;
            ++row;
        }
        if (!std::isfinite(number) || std::abs(number) > std::abs(cell)) cell = std::isfinite(number) ? number : NAN;
        if (!std::isfinite(number)) return;
        squares += (static_cast<long double>(number) - result.mean) * (static_cast<long double>(number) - result.mean);
        const double position = halfRange > 0 ? (number / 2 - result.min / 2) / halfRange : 0.5;
        result.histogram[static_cast<std::size_t>(
            std::clamp(position * Statistics::kBins, 0.0, Statistics::kBins - 1.0))] += 1;
    });
    result.deviation = static_cast<double>(std::sqrt(squares / count));
    return result;
}

void writeNpy(ElementReader& reader, const ByteSink& sink, const Progress& progress) {
    constexpr std::size_t kAlignment = 64;
    constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
    const DTypeInfo& info = infoOf(reader.plainDType());
    const char kind = std::string_view("?biufc").at(static_cast<std::size_t>(info.kind));
    std::string shape;
    for (const Int size : reader.tensor().dims) shape += fmt::format("{}, ", size);
    std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                     info.bits == 8 ? '|' : '<', kind, info.bits / 8, shape);
    header.append(kAlignment - 1 - (kMagic.size() + 2 + header.size()) % kAlignment, ' ').push_back('\n');
    sink(std::string(kMagic) + static_cast<char>(header.size() & 0xffU) + static_cast<char>(header.size() >> 8U) +
         header);
    for (Int first = 0; first < reader.count(); first += kChunk) {
        progress.report("Writing", static_cast<std::size_t>(first), static_cast<std::size_t>(reader.count()));
        sink(reader.bytes(first, std::min(kChunk, reader.count() - first)));
    }
}

} // namespace shapescope
