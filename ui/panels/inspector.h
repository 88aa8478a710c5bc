#pragma once

#include "ui/panels/page.h"

namespace shapescope {

/// All there is to say about the selection, or about the graph when nothing is selected.
class Inspector : public PageView {
    Q_OBJECT

public:
    Inspector(Session& session, QWidget* parent);
};

} // namespace shapescope
