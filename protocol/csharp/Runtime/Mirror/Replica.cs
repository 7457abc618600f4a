// What actors and things have in common.
#nullable enable
using System;

namespace Garrison
{
    /// <summary>
    /// An actor or a thing in the mirror. Its properties are the latest, so they lead its
    /// <see cref="Pose"/>. A field that the subscription leaves out is 0, false or empty.
    /// </summary>
    public abstract class Replica
    {
        private DrawClock clock = null!;
        private PoseHistory poses;

        private protected Replica()
        {
        }

        /// <summary>The id. Actors' ids are separate from things' ids.</summary>
        public int Id { get; private set; }

        /// <summary>Its position in the latest frame.</summary>
        public Point At => new(Values[Table.X].Float, Values[Table.Y].Float, Values[Table.Z].Float);

        /// <summary>Where to draw it now. Once it has left, where it was last seen.</summary>
        public DrawnPose Pose => poses.At(clock);

        // The generated properties come first, and then any fields of a newer server.
        internal Value[] Values { get; private set; } = Array.Empty<Value>();

        internal Table Table { get; private set; } = null!;

        internal int Row { get; private set; }

        // In hundredths. A compact frame gives the next move as a difference from it.
        internal (long X, long Y) LastMove { get; set; }

        internal bool Leaving { get; set; }

        /// <summary>A field by its name in the protocol, or nil. It also reads a newer server's fields.</summary>
        public Value this[string field] => Table.Slots.TryGetValue(field, out int slot) ? Values[slot] : Value.Nil;

        internal void Attach(Table table, int row, DrawClock drawClock) =>
            (Table, Row, clock, Values) = (table, row, drawClock, new Value[table.Slots.Count]);

        internal void Identify()
        {
            Value id = this["id"];
            Id = id.Kind == ValueKind.Whole && id.Whole is >= 0 and <= int.MaxValue
                ? (int)id.Whole
                : throw GarrisonException.BadFrame("packed: a record enters with no id");
        }

        // The game keeps this object, so a full frame's copy is poured into it.
        internal void Become(Replica fresh)
        {
            (Table, Row, Values, Leaving) = (fresh.Table, fresh.Row, fresh.Values, false);
            LastMove = fresh.LastMove;
            Table.Rows[Row] = this;
        }

        internal void RecordPose()
        {
            var sample = new PoseSample
            {
                X = Values[Table.X].Number,
                Y = Values[Table.Y].Number,
                Z = Values[Table.Z].Number,
                Heading = Values[Table.Heading].Number,
                Look = Values[Table.Look].Number,
                Teleports = Values[Table.Teleports].Whole,
            };
            poses.Add(sample, clock.Frame);
        }
    }

    /// <summary>An NPC, a player or a corpse.</summary>
    public sealed partial class Actor : Replica
    {
        internal Actor()
        {
        }
    }

    /// <summary>A door, a projectile or any other thing. Each kind that the client knows has a subclass.</summary>
    public class Thing : Replica
    {
        internal Thing()
        {
        }

        /// <summary>What it is, such as <c>door</c>.</summary>
        public string Kind => this["kind"].Text ?? "";
    }
}
