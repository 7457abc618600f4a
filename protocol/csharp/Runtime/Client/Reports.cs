// Keeps the latest report of each actor, until they are sent together.
#nullable enable
using System;
using System.Collections.Generic;

namespace Garrison
{
    internal sealed class Reports
    {
        // Well within what a server takes in one message.
        private const int MostRows = 1024;
        // Counts the rows that were replaced too.
        private const int MostKept = 16 * MostRows;

        private readonly MsgpackWriter kept = new(), message = new();
        // In the order given, since an actor may be there by both name and id. A replaced row is empty.
        private readonly List<(int Start, int Size)> rows = new(64);
        private readonly Dictionary<(string?, long), int> latest = new(16);
        private readonly Value[] row = new Value[12];
        private double nextAt;

        public bool IsEmpty => rows.Count == 0;

        public bool IsFull => latest.Count >= MostRows || rows.Count >= MostKept;

        public bool IsDue(double now) => now >= nextAt;

        public void Add(PlayerReport report, bool trusted)
        {
            var who = (report.Actor.Value.Text, report.Actor.Value.Whole);
            if (latest.TryGetValue(who, out int earlier))
            {
                rows[earlier] = default;
            }
            latest[who] = rows.Count;
            int start = kept.Buffer.Count;
            Write(report, trusted);
            rows.Add((start, kept.Buffer.Count - start));
        }

        // Gives the message, which is valid until the next call.
        public ReadOnlySpan<byte> Take(double now, double rate)
        {
            message.Clear();
            message.BeginMapOf(2);
            message.Key("op").Write("report");
            message.Key("places").BeginList(latest.Count);
            foreach (var (start, size) in rows)
            {
                message.Buffer.Append(kept.Buffer.Span.Slice(start, size));
            }
            Clear();
            // A message that was a little late does not delay the next.
            nextAt = Math.Clamp(nextAt, now - 0.5 / rate, now) + 1 / rate;
            return message.Buffer.Span;
        }

        public void Clear()
        {
            kept.Clear();
            rows.Clear();
            latest.Clear();
        }

        private static Value OrNil(double? number) => number is double given ? given : Value.Nil;

        private void Write(PlayerReport report, bool trusted)
        {
            var at = report.At;
            (row[0], row[1], row[2], row[3]) = (report.Actor.Value, at.X, at.Y, at.HasZ ? at.Z : Value.Nil);
            (row[4], row[5], row[6]) = (OrNil(report.Heading), report.Velocity.X, report.Velocity.Y);
            (row[7], row[8], row[9]) = (report.Gait, report.Stance, OrNil(report.Pitch));
            row[10] = trusted ? OrNil(report.Visibility) : Value.Nil;
            row[11] = trusted && report.Teleport is bool teleport ? teleport : Value.Nil;
            // The server is quickest with a short row.
            int count = row.Length;
            while (row[count - 1].Kind == ValueKind.Nil)
            {
                count--;
            }
            kept.BeginList(count);
            foreach (var value in row.AsSpan(0, count))
            {
                kept.Write(value);
            }
        }
    }
}
