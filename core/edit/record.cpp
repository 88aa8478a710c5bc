#include "core/edit/record.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>
#include <ranges>

#include "core/base/error.h"
#include "core/io/protobuf.h"

namespace shapescope {
namespace {

using WireType = protozero::pbf_wire_type;

std::string tagAndVarint(Record::Number number, WireType type, Int value) {
    std::string bytes;
    for (std::uint64_t rest :
         {std::uint64_t{number} << 3U | static_cast<std::uint64_t>(type), static_cast<std::uint64_t>(value)}) {
        for (; rest >= 0x80; rest >>= 7U) bytes += static_cast<char>(rest | 0x80U);
        bytes += static_cast<char>(rest);
    }
    return bytes;
}

[[noreturn]] void refuseDamagedRecord() {
    throw Error("a part of the file that must be rewritten is damaged");
}

} // namespace

bool liesWithin(std::string_view part, std::string_view whole) {
    const std::less_equal<> isAtMost;
    return isAtMost(whole.data(), part.data()) && isAtMost(part.data() + part.size(), whole.data() + whole.size());
}

Record::Record(std::string_view bytes) {
    try {
        protozero::pbf_reader reader(bytes.data(), bytes.size());
        for (const char* start = bytes.data(); reader.next(); start = reader.data().data()) {
            Field field{reader.tag()};
            if (reader.wire_type() == WireType::length_delimited) {
                field.headSize = static_cast<std::uint8_t>(reader.get_view().data() - start);
            } else {
                reader.skip();
            }
            // A list of a million numbers that are not packed is one field here.
            if (field.headSize == 0 && !fields_.empty() && fields_.back().headSize == 0 &&
                fields_.back().number == field.number) {
                start = fields_.back().bytes.data();
                fields_.pop_back();
            }
            field.bytes = std::string_view(start, reader.data().data());
            fields_.push_back(std::move(field));
        }
    } catch (const protozero::exception&) {
        refuseDamagedRecord();
    }
}

Record::Field Record::textField(Number number, std::string_view text) {
    auto own = std::make_unique<std::string>(tagAndVarint(number, WireType::length_delimited, std::ssize(text)));
    const auto headSize = static_cast<std::uint8_t>(own->size());
    const std::string_view bytes = own->append(text);
    return {number, headSize, false, bytes, std::move(own)};
}

Record* Record::open(Field& field) {
    if (!field.opened && field.headSize > 0) field.opened = std::make_unique<Record>(field.body());
    return field.opened.get();
}

bool Record::has(Number number) const {
    return std::ranges::find(fields_, number, &Field::number) != fields_.end();
}

std::string_view Record::text(Number number) const {
    for (const Field& field : fields_ | std::views::reverse) {
        if (field.number == number && field.headSize > 0) return field.body();
    }
    return {};
}

std::vector<std::string_view> Record::texts(Number number) const {
    std::vector<std::string_view> all;
    for (const Field& field : fields_) {
        if (field.number == number && field.headSize > 0) all.push_back(field.body());
    }
    return all;
}

MaybeInt Record::integer(Number number) const {
    const std::vector<Int> all = integers(number);
    return all.empty() ? MaybeInt() : all.back();
}

std::vector<Int> Record::integers(Number number) const {
    std::vector<Int> all;
    try {
        for (const Field& field : fields_) {
            if (field.number != number) continue;
            for (Message numbers(field.bytes); numbers.next();) numbers.appendIntegers(all);
        }
    } catch (const protozero::exception&) {
        refuseDamagedRecord();
    }
    return all;
}

Record* Record::message(Number number) {
    for (Field& field : fields_ | std::views::reverse) {
        if (field.number == number && open(field)) return field.opened.get();
    }
    return nullptr;
}

std::vector<Record*> Record::messages(Number number) {
    std::vector<Record*> all;
    for (Field& field : fields_) {
        if (field.number == number && open(field)) all.push_back(field.opened.get());
    }
    return all;
}

Record& Record::add(Number number, std::string_view text) {
    fields_.push_back(textField(number, text));
    return *this;
}

Record& Record::add(Number number, Int value) {
    auto own = std::make_unique<std::string>(tagAndVarint(number, WireType::varint, value));
    const std::string_view bytes = *own;
    fields_.push_back({number, 0, false, bytes, std::move(own)});
    return *this;
}

Record& Record::addMessage(Number number, Record inner) {
    fields_.push_back({.number = number, .opened = std::make_unique<Record>(std::move(inner))});
    return *fields_.back().opened;
}

Record& Record::ensure(Number number) {
    Record* found = message(number);
    return found ? *found : addMessage(number);
}

void Record::set(Number number, std::string_view text) {
    setAt(number, std::max<std::size_t>(texts(number).size(), 1) - 1, text);
}

void Record::set(Number number, Int value) {
    if (integer(number) == value) return;
    remove(number);
    add(number, value);
}

void Record::setAt(Number number, std::size_t position, std::string_view text) {
    std::size_t count = 0;
    for (Field& field : fields_) {
        if (field.number != number || field.headSize == 0 || count++ != position) continue;
        if (field.body() != text) field = textField(number, text);
        return;
    }
    for (; count < position; ++count) add(number, std::string_view());
    add(number, text);
}

void Record::replaceTexts(Number number, const std::function<const std::string*(std::string_view)>& replacement) {
    for (Field& field : fields_) {
        if (field.number != number || field.headSize == 0) continue;
        if (const std::string* other = replacement(field.body())) field = textField(number, *other);
    }
}

void Record::remove(Number number) {
    std::erase_if(fields_, [&](const Field& field) { return field.number == number; });
}

Int Record::removeIf(Number number, const std::function<bool(Record&)>& isUnwanted) {
    // The test may look at other messages of this record, so none moves until all have been tested.
    constexpr Number kGone = 0;
    for (Field& field : fields_) {
        if (field.number == number && open(field) && isUnwanted(*field.opened)) field.number = kGone;
    }
    return static_cast<Int>(std::erase_if(fields_, [&](const Field& field) { return field.number == kGone; }));
}

Records Record::take(Number number) {
    Records taken;
    for (Field& field : fields_) {
        if (field.number == number && open(field)) taken.push_back(std::move(field.opened));
    }
    remove(number);
    return taken;
}

void Record::rewrite(Number number, const std::function<void(Records&)>& edit) {
    const std::ptrdiff_t first = std::ranges::find(fields_, number, &Field::number) - fields_.begin();
    Records records = take(number);
    edit(records);
    const std::ptrdiff_t others = std::ssize(fields_);
    for (std::unique_ptr<Record>& each : records) fields_.push_back({.number = number, .opened = std::move(each)});
    std::rotate(fields_.begin() + std::min(first, others), fields_.begin() + others, fields_.end());
}

void Record::markBulk(Number number) {
    for (Field& field : fields_) field.isBulk = field.isBulk || field.number == number;
}

std::string Record::newHead(const Field& field) {
    if (field.headSize > 0 && field.opened->size_ == std::ssize(field.body())) return {};
    return tagAndVarint(field.number, WireType::length_delimited, field.opened->size_);
}

Int Record::size(Bulk bulk) const {
    size_ = 0;
    for (const Field& field : fields_) {
        if (field.isBulk && bulk == Bulk::LeftOut) continue;
        if (!field.opened) {
            size_ += std::ssize(field.bytes);
            continue;
        }
        size_ += field.opened->size(bulk);
        const std::string head = newHead(field);
        size_ += head.empty() ? field.headSize : std::ssize(head);
    }
    return size_;
}

void Record::write(const Sink& sink, Bulk bulk) const {
    size(bulk);
    writeMeasured(sink, bulk);
}

void Record::writeMeasured(const Sink& sink, Bulk bulk) const {
    for (const Field& field : fields_) {
        if (field.isBulk && bulk == Bulk::LeftOut) continue;
        if (!field.opened) {
            sink(field.bytes);
            continue;
        }
        const std::string head = newHead(field);
        sink(head.empty() ? field.bytes.substr(0, field.headSize) : head);
        field.opened->writeMeasured(sink, bulk);
    }
}

} // namespace shapescope
