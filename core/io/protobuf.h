#pragma once

#include <bit>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

#include "core/base/checked.h"

namespace shapescope {

/// A protobuf message whose fields are read by number. Unlike protozero's own getters, these check the wire type,
/// take repeated numbers packed or not, and pass over whatever field the caller does not read.
class Message {
public:
    explicit Message(std::string_view bytes) : reader_(bytes.data(), bytes.size()) {}

    bool next() {
        if (unread_) reader_.skip();
        unread_ = reader_.next();
        field_ = reader_.tag(); // with assertions on, protozero forgets it once the value is read
        return unread_;
    }
    std::uint32_t field() const { return field_; }
    bool packed() const { return reader_.wire_type() == Wire::length_delimited; }
    const char* position() const { return reader_.data().data(); }

    std::string_view bytes() {
        expect(Wire::length_delimited);
        const protozero::data_view view = reader_.get_view();
        return {view.data(), view.size()};
    }
    Int integer() {
        expect(Wire::varint);
        return reader_.get_int64();
    }
    float real() {
        expect(Wire::fixed32);
        return reader_.get_float();
    }

    void appendIntegers(std::vector<Int>& out) {
        if (!packed()) return out.push_back(integer());
        unread_ = false;
        for (const Int number : reader_.get_packed_int64()) out.push_back(number);
    }
    void appendFloats(std::vector<double>& out) {
        if (!packed()) return out.push_back(real());
        unread_ = false;
        for (const float number : reader_.get_packed_float()) out.push_back(number);
    }
    void appendDoubles(std::vector<double>& out) {
        if (!packed()) {
            expect(Wire::fixed64);
            return out.push_back(reader_.get_double());
        }
        unread_ = false;
        for (const double number : reader_.get_packed_double()) out.push_back(number);
    }

private:
    using Wire = protozero::pbf_wire_type;

    void expect(Wire type) {
        if (reader_.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception();
        unread_ = false;
    }

    protozero::pbf_reader reader_;
    std::uint32_t field_ = 0;
    bool unread_ = false;
};

} // namespace shapescope
