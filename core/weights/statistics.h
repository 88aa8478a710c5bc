#pragma once

#include "core/base/progress.h"
#include "core/io/output_file.h"
#include "core/weights/scaling.h"

namespace shapescope {

/// A tensor as a matrix: its last axis runs across, and all the others down.
struct Grid {
    explicit Grid(const StoredTensor& tensor);

    Int rows = 1;
    Int columns = 1;
};

/// Range, mean, deviation and histogram are those of the finite elements.
struct Statistics {
    static constexpr Int kBins = 64;
    static constexpr Int kMostCells = 192; ///< along each side of the heat map

    Int finite = 0;
    Int zeros = 0;
    Int nans = 0;
    Int infinities = 0;
    double min = 0;
    double max = 0;
    double mean = 0;
    double deviation = 0;
    std::vector<Int> histogram = {};
    Int cellRows = 0;
    Int cellColumns = 0;
    /// For each cell the element that is farthest from 0, so that no outlier averages away; NaN if any is not finite.
    std::vector<double> cells = {};
};

/// Two passes over the file, in constant memory.
Statistics statisticsOf(RealReader& reader, const Progress& progress = {});

/// In NumPy's format, version 1.
void writeNpy(ElementReader& reader, const ByteSink& sink, const Progress& progress = {});

} // namespace shapescope
