#pragma once

#include "ui/state/job.h"
#include "ui/state/shown_model.h"

namespace shapescope {

/// The values that the user has given to symbols. They go by name, so views of different models can share them.
class ChosenSizes : public QObject {
    Q_OBJECT

public:
    const SymbolValues& values() const { return values_; }

    /// Without a value, the symbol has none again.
    void set(const std::string& name, MaybeInt value);
    /// Symbols that are not among `values` keep theirs.
    void update(SymbolValues values);
    void replace(SymbolValues values);

Q_SIGNALS:
    void changed();

private:
    SymbolValues values_;
};

/// The chosen sizes, bound to the symbols of one view's model. The other symbols have examples, which fit the chosen
/// ones and are never stored.
class BoundSizes : public QObject {
    Q_OBJECT

public:
    BoundSizes(std::shared_ptr<ChosenSizes> chosen, const ShownModel& shown, QObject* parent);

    const std::shared_ptr<ChosenSizes>& chosen() const { return chosen_; }
    /// Only those that the user chose.
    const SymbolValues& values() const { return chosen_->values(); }
    /// Those and the examples.
    const SymbolValues& allValues() const { return allValues_; }
    const Binding& binding() const { return binding_; }
    /// Whether the user gave the symbol its value.
    bool isChosen(SymbolId symbol) const { return values().contains(shown_.inference().names[symbol]); }
    bool isExample(SymbolId symbol) const;
    /// Whether any size is still an example.
    bool hasExamples() const { return allValues_.size() > values().size(); }

    void setValue(SymbolId symbol, MaybeInt value) { chosen_->set(shown_.inference().names[symbol], value); }
    /// Of a language model without a graph; unknown for the model's own.
    DType cacheDType() const { return cacheDType_; }
    void setCacheDType(DType dtype) {
        cacheDType_ = dtype;
        Q_EMIT changed();
    }
    /// For a new view. It emits nothing.
    void follow(const ViewChange& change);

Q_SIGNALS:
    /// Only while a model is loaded.
    void changed();

private:
    void bind();
    void rebind();

    std::shared_ptr<ChosenSizes> chosen_;
    const ShownModel& shown_;
    SymbolValues allValues_;
    Binding binding_;
    DType cacheDType_ = DType::Unknown;
    Job job_{this}; ///< infers at the sizes, where the expressions leave some open
};

} // namespace shapescope
