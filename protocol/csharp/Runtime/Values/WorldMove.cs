// A move of the connection to another world.
#nullable enable
using System.Collections.Generic;

namespace Garrison
{
    /// <summary>The connection has followed its actors to the world that they were transferred to.</summary>
    public sealed class WorldMove
    {
        private readonly Dictionary<int, int> ids = new();

        internal WorldMove(Value welcome)
        {
            Value moved = welcome["moved"];
            From = moved["from"].Text ?? throw Fault();
            To = welcome["world_name"].Text ?? throw Fault();
            foreach (var pair in moved["ids"].Kind == ValueKind.List ? moved["ids"].Items : throw Fault())
            {
                ids[IdOf(pair[0])] = IdOf(pair[1]);
            }
        }

        /// <summary>The name of the world that it has left.</summary>
        public string From { get; }

        /// <summary>The name of its world now. It is the same if an actor could not be delivered.</summary>
        public string To { get; }

        /// <summary>Each actor's new id, by its old one.</summary>
        public IReadOnlyDictionary<int, int> Ids => ids;

        // Makes a subscription that of the new world.
        internal void Carry(FieldSet? subscription)
        {
            if (subscription == null)
            {
                return;
            }
            subscription["area"] = subscription["since"] = Value.Nil;
            Value follow = subscription["follow"];
            if (follow.IsNil)
            {
                return;
            }
            var followed = new List<Value>();
            foreach (var who in follow.Kind == ValueKind.List ? follow.Items : new[] { follow })
            {
                if (who.Kind == ValueKind.Text)
                {
                    followed.Add(who);
                }
                else if (ids.TryGetValue(who.Int, out int id))
                {
                    followed.Add(id);
                }
            }
            subscription["follow"] = followed.ToArray();
        }

        private static int IdOf(Value id) => id.Kind == ValueKind.Whole ? id.Int : throw Fault();

        private static GarrisonException Fault() =>
            GarrisonException.BadFrame("a welcome's moved should have the name of a world, and pairs of ids");
    }
}
