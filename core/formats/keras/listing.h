#pragma once

#include <map>

#include "core/base/progress.h"
#include "core/io/archive.h"
#include "core/io/input_file.h"
#include "core/model/types.h"

namespace shapescope::keras {

/// What an HDF5 file holds.
struct Listing {
    std::map<std::string, StoredTensor> datasets; ///< by path
    std::string configuration;                    ///< empty in a file of weights alone
    std::string version;
    std::string backend;
};

// These run a program of their own, and throw Error if it fails.
Listing listingOf(const InputFile& file, const Progress& progress);
Listing listingOf(const InputFile& zip, const Archive& archive, const std::string& entry, const Progress& progress);

} // namespace shapescope::keras
