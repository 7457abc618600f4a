// The records of the compact encoding.
#nullable enable
using System;

namespace Garrison
{
    internal sealed partial class Unpacker
    {
        // The bits of the first byte of an actor's change.
        private const int MoveBits = 3, SmallMove = 1, LargeMove = 2;
        private const int HeadingBit = 4, LooksAheadBit = 8, LookBit = 16, MaskBit = 32, SkipShift = 6, LongSkip = 3;
        // x, y, heading and look are in that byte, so the mask starts after them.
        private const int HeadFields = 4;
        // In hundredths. A longer move is not used to predict the next.
        private const int LongestKeptMove = 127;

        private void ReadCompact(ref PackedReader reader, Table table, int part, int count)
        {
            if (table == tables[0] && part is not (LeftPart or EnteredPart))
            {
                ReadMoves(ref reader, table, count);
                return;
            }
            var implied = part == EnteredPart && count > 0 ? Implied(reader.Mask(), table) : null;
            for (; count > 0; count--)
            {
                ReadRecord(ref reader, table, part, reader.Small(), implied);
            }
        }

        private Value[] Implied(ReadOnlySpan<byte> mask, Table table)
        {
            var values = new Value[table.Slots.Count];
            var zeros = new PackedReader(new byte[table.Fields.Length]);
            ReadFields(mask, 0, ref zeros, table, values);
            return values;
        }

        private void ReadMoves(ref PackedReader reader, Table table, int count)
        {
            for (int row = -1; count > 0; count--)
            {
                int head = reader.Byte(), skip = head >> SkipShift;
                row = unchecked(row + 1 + skip + (skip == LongSkip ? reader.Small() : 0));
                var actor = Known(table, row);
                var values = actor.Values;
                if ((head & MoveBits) != 0)
                {
                    Move(ref reader, head & MoveBits, actor);
                }
                if ((head & HeadingBit) != 0)
                {
                    values[table.Heading] = reader.Byte() * (360.0 / 256);
                }
                if ((head & LooksAheadBit) != 0)
                {
                    values[table.Look] = values[table.Heading];
                }
                if ((head & LookBit) != 0)
                {
                    values[table.Look] = reader.Byte() * (360.0 / 256);
                }
                if ((head & MaskBit) != 0)
                {
                    ReadFields(reader.Mask(), HeadFields, ref reader, table, values);
                }
                Changed.Add(actor);
            }
        }

        private static void Move(ref PackedReader reader, int how, Replica actor)
        {
            var (x, y) = actor.LastMove;
            if (how == SmallMove)
            {
                int both = reader.Byte();
                (x, y) = (x + (both >> 4) - 8, y + (both & 15) - 8);
            }
            else if (how == LargeMove)
            {
                (x, y) = (unchecked(x + reader.Signed()), unchecked(y + reader.Signed()));
            }
            bool kept = Math.Max(x, y) <= LongestKeptMove && Math.Min(x, y) >= -LongestKeptMove;
            actor.LastMove = kept ? (x, y) : (0, 0);
            Step(ref actor.Values[actor.Table.X], x);
            Step(ref actor.Values[actor.Table.Y], y);
        }

        private static void Step(ref Value value, long hundredths)
        {
            if (hundredths != 0)
            {
                value = (Math.Round(value.Number * 100) + hundredths) / 100;
            }
        }
    }
}
