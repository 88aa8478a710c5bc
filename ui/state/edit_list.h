#pragma once

#include <QObject>

#include "core/edit/edits.h"

namespace shapescope {

/// One thing that the user has asked of a copy.
struct EditStep {
    enum class Kind : std::uint8_t { Free, Fix, Start, End, Block, Expose, Shapes, Rename };

    Kind kind = Kind::Shapes;
    std::string title;
    Edits edits = {};
};

/// The edits that are to go into a copy, with their history.
class EditList : public QObject {
    Q_OBJECT

public:
    using Steps = std::vector<EditStep>;

    explicit EditList(QObject* parent) : QObject(parent) {}

    const Steps& steps() const { return versions_[present_]; }
    Edits combined() const;
    bool canUndo() const { return present_ > 0; }
    bool canRedo() const { return present_ + 1 < versions_.size(); }
    bool isUnsaved() const;

    /// It takes the place of the steps that it contradicts.
    void add(EditStep step);
    void remove(std::size_t index);
    /// -1 undoes, and 1 redoes.
    void step(int direction);
    void markSaved(Steps saved) { saved_ = std::move(saved); }

Q_SIGNALS:
    void changed();

private:
    void push(Steps steps);

    std::vector<Steps> versions_{1};
    std::size_t present_ = 0;
    Steps saved_;
};

} // namespace shapescope
