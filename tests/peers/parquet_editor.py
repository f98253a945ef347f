"""An editor for the Thrift structures of a Parquet file, which keeps the file offsets valid.

A struct is a dict from a field id to `[type, value]`, and a list is `[item type, items]`.
"""

import io

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = *range(1, 10), 12

# Field ids in the footer.
FILE_ROW_COUNT, ROW_GROUPS = 3, 4
COLUMNS, GROUP_ROW_COUNT = 1, 3
CHUNK_METADATA = 3
PATH, CODEC, VALUE_COUNT, CHUNK_SIZE, DATA_OFFSET, DICTIONARY_OFFSET = 3, 4, 5, 7, 9, 11
# Field ids in a page header.
UNCOMPRESSED_SIZE, COMPRESSED_SIZE, DATA_HEADER, DICTIONARY_HEADER = 2, 3, 5, 7
PAGE_VALUE_COUNT = 1


def read_varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 + (read_varint(stream) << 7)


def encode_varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + encode_varint(value >> 7)


def read_value(stream, kind):
    if kind in (I16, I32, I64):
        zigzag = read_varint(stream)
        return zigzag >> 1 ^ -(zigzag & 1)
    if kind == BINARY:
        return stream.read(read_varint(stream))
    if kind == LIST:
        count, item_kind = divmod(stream.read(1)[0], 16)
        count = read_varint(stream) if count == 15 else count
        return [item_kind, [read_value(stream, item_kind) for _ in range(count)]]
    if kind == STRUCT:
        fields, field_id = {}, 0
        while header := stream.read(1)[0]:
            delta, field_kind = divmod(header, 16)
            field_id = field_id + delta if delta else read_value(stream, I16)
            fields[field_id] = [field_kind, read_value(stream, field_kind)]
        return fields
    return stream.read({TRUE: 0, FALSE: 0, BYTE: 1, DOUBLE: 8}[kind])


def encode_value(kind, value, transform=lambda number: number):
    """Encode `value`, applying `transform` to every integer, list length and string length."""
    if kind in (I16, I32, I64):
        number = transform(value)
        return encode_varint(number << 1 ^ number >> 63)
    if kind == BINARY:
        return encode_varint(transform(len(value))) + value
    if kind == LIST:
        item_kind, items = value
        header = bytes([0xF0 | item_kind]) + encode_varint(transform(len(items)))
        return header + b"".join(encode_value(item_kind, item, transform) for item in items)
    if kind == STRUCT:
        encoded, previous_id = b"", 0
        for field_id, (field_kind, field) in value.items():
            delta, previous_id = field_id - previous_id, field_id
            if 0 < delta < 16:
                encoded += bytes([delta << 4 | field_kind])
            else:
                encoded += bytes([field_kind]) + encode_value(I16, field_id)
            encoded += encode_value(field_kind, field, transform)
        return encoded + b"\0"
    return value


class ParquetEditor:
    """A file with one row group. `pages` maps a top-level column to its `[header, data]` pairs."""

    def __init__(self, data):
        footer_size = int.from_bytes(data[-8:-4], "little")
        self.footer = read_value(io.BytesIO(data[-8 - footer_size :]), STRUCT)
        [self.row_group] = self.footer[ROW_GROUPS][1][1]
        self.chunks, self.pages = {}, {}
        for column in self.row_group[COLUMNS][1][1]:
            chunk = column[CHUNK_METADATA][1]
            name = chunk[PATH][1][1][0].decode()
            start, size = chunk.get(DICTIONARY_OFFSET, chunk[DATA_OFFSET])[1], chunk[CHUNK_SIZE][1]
            stream = io.BytesIO(data[start : start + size])
            self.chunks[name], self.pages[name] = chunk, []
            while stream.tell() < size:
                header = read_value(stream, STRUCT)
                self.pages[name].append([header, stream.read(header[COMPRESSED_SIZE][1])])

    def set_page_data(self, column, index, data, uncompressed_size=None):
        page = self.pages[column][index]
        page[0][UNCOMPRESSED_SIZE][1] = (
            len(data) if uncompressed_size is None else uncompressed_size
        )
        page[0][COMPRESSED_SIZE][1], page[1] = len(data), data

    def encode(
        self, transform_header=lambda number: number, transform_footer=lambda number: number
    ):
        data = b"PAR1"
        for name, chunk in self.chunks.items():
            start = len(data)
            for header, page_data in self.pages[name]:
                data += encode_value(STRUCT, header, transform_header) + page_data
            chunk.get(DICTIONARY_OFFSET, chunk[DATA_OFFSET])[1] = start
            chunk[CHUNK_SIZE][1] = len(data) - start
        footer = encode_value(STRUCT, self.footer, transform_footer)
        return data + footer + len(footer).to_bytes(4, "little") + b"PAR1"
