#pragma once

#include <QWidget>

#include "ui/state/sizes.h"

namespace shapescope {

/// Picks the dtype of a language model's cache. It hides for any other model.
class CacheDTypeRow : public QWidget {
public:
    CacheDTypeRow(const ShownModel& shown, BoundSizes& sizes);
};

} // namespace shapescope
