#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/checked.h"

namespace shapescope {

class Record;
using Records = std::vector<std::unique_ptr<Record>>;

/// A protobuf message that can be changed. Each field that is left alone is written as the very bytes that were read,
/// which must outlive the record. A message inside is only parsed when it is asked for, and then keeps its address.
///
/// Of a field that is there several times, a getter for one takes the last. New fields go to the end.
class Record {
public:
    using Number = std::uint32_t;
    using Sink = std::function<void(std::string_view)>;
    enum class Bulk : std::uint8_t { Kept, LeftOut };

    Record() = default;
    /// Throws Error if they are no message.
    explicit Record(std::string_view bytes);

    bool has(Number number) const;
    std::string_view text(Number number) const;
    std::vector<std::string_view> texts(Number number) const;
    MaybeInt integer(Number number) const;
    /// Packed or not.
    std::vector<Int> integers(Number number) const;
    /// Null if there is none.
    Record* message(Number number);
    std::vector<Record*> messages(Number number);

    Record& add(Number number, std::string_view text);
    Record& add(Number number, Int value);
    /// Returns the new message.
    Record& addMessage(Number number, Record inner);
    Record& addMessage(Number number) { return addMessage(number, Record()); }
    /// The message, which is added if there is none.
    Record& ensure(Number number);
    void set(Number number, std::string_view text);
    void set(Number number, Int value);
    /// Adds empty texts if there are too few.
    void setAt(Number number, std::size_t position, std::string_view text);
    /// `replacement` gives null for a text that stays.
    void replaceTexts(Number number, const std::function<const std::string*(std::string_view)>& replacement);

    void remove(Number number);
    /// Returns how many messages have gone.
    Int removeIf(Number number, const std::function<bool(Record&)>& isUnwanted);
    Records take(Number number);
    /// Puts whatever `edit` leaves of the messages where the first of them was.
    void rewrite(Number number, const std::function<void(Records&)>& edit);

    /// Marks the fields that `Bulk::LeftOut` leaves out.
    void markBulk(Number number);

    /// Of the bytes that `write` gives.
    Int size(Bulk bulk = Bulk::Kept) const;
    /// A part that is as it was read is handed on where it is.
    void write(const Sink& sink, Bulk bulk = Bulk::Kept) const;

private:
    /// A length-delimited field, or a run of numbers.
    struct Field {
        Number number = 0;
        std::uint8_t headSize = 0; ///< of the tag and the length; 0 for numbers, and for a new message
        bool isBulk = false;
        std::string_view bytes = {};
        std::unique_ptr<std::string> own = {}; ///< what `bytes` are in, if they are new
        std::unique_ptr<Record> opened = {};   ///< it stands for what follows the head

        std::string_view body() const { return bytes.substr(headSize); }
    };

    static Field textField(Number number, std::string_view text);
    static Record* open(Field& field);
    /// The head that a message needs; empty if it is the one that was read.
    static std::string newHead(const Field& field);
    void writeMeasured(const Sink& sink, Bulk bulk) const;

    std::vector<Field> fields_;
    mutable Int size_ = 0; ///< as it was last measured
};

/// Whether `part` is a view into `whole`.
bool liesWithin(std::string_view part, std::string_view whole);

} // namespace shapescope
