#pragma once

#include "core/document/document.h"

namespace shapescope {

/// Tells whether somebody else's copy of a model is the same. Saved views hold one, so the way in which the digests are
/// made must not change.
struct ModelIdentity {
    std::string name;  ///< of its file
    std::string bytes; ///< a digest of its files; of large ones, a digest of their sizes and of samples
    std::string graph; ///< a digest of the names of its nodes, of their operators and of what they take
};

ModelIdentity identityOf(const Document& document, const Progress& progress = {});

/// A sentence for the user of `own` about what was made for `other`; empty if they are the same model.
std::string differenceBetween(const ModelIdentity& own, const ModelIdentity& other);

} // namespace shapescope
