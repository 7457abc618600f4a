// Reads msgpack in place. Anything that is not valid throws bad_frame.
#nullable enable
using System;
using System.Collections.Generic;

namespace Garrison
{
    internal ref struct MsgpackReader
    {
        // Limits recursion, since a stack overflow cannot be caught.
        public const int MaxDepth = 128;

        private readonly ReadOnlySpan<byte> bytes;
        private int at;

        public MsgpackReader(ReadOnlySpan<byte> bytes)
        {
            this.bytes = bytes;
            at = 0;
        }

        public bool AtEnd => at == bytes.Length;

        public ReadOnlySpan<byte> Rest => bytes[at..];

        // What comes next. It is nil at the end, so that a missing key reads as nil.
        public ValueKind Next => AtEnd ? ValueKind.Nil : bytes[at] switch
        {
            <= 0x7f or >= 0xe0 or (>= 0xcc and <= 0xd3) => ValueKind.Whole,
            <= 0x8f or 0xde or 0xdf => ValueKind.Map,
            <= 0x9f or 0xdc or 0xdd => ValueKind.List,
            <= 0xbf or (>= 0xd9 and <= 0xdb) => ValueKind.Text,
            0xc2 or 0xc3 => ValueKind.Bool,
            >= 0xc4 and <= 0xc6 => ValueKind.Bytes,
            0xca or 0xcb => ValueKind.Number,
            _ => ValueKind.Nil,
        };

        public int MapSize(string what) => Size(ValueKind.Map, what, "a map");

        public int ListSize(string what) => Size(ValueKind.List, what, "a list");

        public ReadOnlySpan<byte> Text(string what) => Take(Size(ValueKind.Text, what, "a text"));

        public ReadOnlySpan<byte> Bytes(string what) => Take(Size(ValueKind.Bytes, what, "bytes"));

        public long Whole(string what) =>
            Next == ValueKind.Whole ? Scalar().Whole : throw GarrisonException.BadFrame($"{what} should be an integer");

        // A number or a flag, or nil for anything else. It never allocates.
        public Value ScalarOrNil()
        {
            if (Next is ValueKind.Whole or ValueKind.Number or ValueKind.Bool)
            {
                return Scalar();
            }
            if (!AtEnd)
            {
                Skip();
            }
            return Value.Nil;
        }

        // Checks the next value, and gives a reader of it alone.
        public MsgpackReader Slice() => new(Skip());

        public ReadOnlySpan<byte> Skip(int depth = 0)
        {
            int from = at;
            switch (Next)
            {
                case ValueKind.Map or ValueKind.List:
                    CheckDepth(depth);
                    for (long left = Next == ValueKind.Map ? 2L * Size() : Size(); left > 0; left--)
                    {
                        Skip(depth + 1);
                    }
                    break;
                case ValueKind.Text:
                    Utf8.Check(Take(Size()));
                    break;
                case ValueKind.Bytes:
                    Take(Size());
                    break;
                default:
                    Scalar();
                    break;
            }
            return bytes[from..at];
        }

        // The bytes must have been through Skip, which limits their depth.
        public Value Read()
        {
            switch (Next)
            {
                case ValueKind.Map:
                    var map = new Dictionary<string, Value>();
                    for (int left = Size(); left > 0; left--)
                    {
                        Value key = Read();
                        map[key.Text ?? key.ToString()] = Read();
                    }
                    return map;
                case ValueKind.List:
                    var list = new Value[Size()];
                    for (int index = 0; index < list.Length; index++)
                    {
                        list[index] = Read();
                    }
                    return list;
                case ValueKind.Text:
                    return Utf8.Decode(Take(Size()));
                case ValueKind.Bytes:
                    return Take(Size()).ToArray();
                default:
                    return AtEnd ? Value.Nil : Scalar();
            }
        }

        public static void CheckDepth(int depth)
        {
            if (depth >= MaxDepth)
            {
                throw GarrisonException.BadFrame($"it is nested deeper than {MaxDepth}");
            }
        }

        private int Size(ValueKind kind, string what, string wanted) =>
            Next == kind ? Size() : throw GarrisonException.BadFrame($"{what} should be {wanted}");

        private int Size()
        {
            byte tag = Take(1)[0];
            return Fitting(tag switch
            {
                <= 0x9f => tag & 15u,
                <= 0xbf => tag & 31u,
                0xc4 or 0xd9 => Unsigned(1),
                0xc5 or 0xda or 0xdc or 0xde => Unsigned(2),
                _ => Unsigned(4),
            });
        }

        private Value Scalar()
        {
            byte tag = Take(1)[0];
            switch (tag)
            {
                case <= 0x7f or >= 0xe0:
                    return unchecked((sbyte)tag);
                case 0xc0:
                    return Value.Nil;
                case 0xc2 or 0xc3:
                    return tag == 0xc3;
                case 0xca:
                    return BitConverter.Int32BitsToSingle(unchecked((int)Unsigned(4)));
                case 0xcb:
                    return BitConverter.Int64BitsToDouble(unchecked((long)Unsigned(8)));
                case >= 0xcc and <= 0xcf:
                    ulong large = Unsigned(1 << (tag - 0xcc));
                    return large <= long.MaxValue ? (Value)(long)large : (Value)(double)large;
                case >= 0xd0 and <= 0xd3:
                    int size = 1 << (tag - 0xd0), spare = 64 - 8 * size;
                    return unchecked((long)Unsigned(size)) << spare >> spare;
                case (>= 0xc7 and <= 0xc9) or (>= 0xd4 and <= 0xd8):
                    // An extension, which only a newer server could send.
                    Take(1 + (tag >= 0xd4 ? 1 << (tag - 0xd4) : Fitting(Unsigned(1 << (tag - 0xc7)))));
                    return Value.Nil;
                default:
                    throw GarrisonException.BadFrame("it is not msgpack");
            }
        }

        private ulong Unsigned(int size)
        {
            ulong value = 0;
            foreach (byte one in Take(size))
            {
                value = value << 8 | one;
            }
            return value;
        }

        private int Fitting(ulong size) =>
            size <= (ulong)(bytes.Length - at) ? (int)size : throw GarrisonException.BadFrame("it ends too soon");

        private ReadOnlySpan<byte> Take(int size)
        {
            var taken = bytes.Slice(at, Fitting((ulong)size));
            at += size;
            return taken;
        }
    }
}
