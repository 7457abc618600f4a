// The client's copy of what is in view. It has no socket and no clock of its own.
#nullable enable
using System;
using System.Collections.Generic;

namespace Garrison
{
    /// <summary>
    /// The latest state of each actor and thing in view, and their poses at the drawn tick. A
    /// <see cref="GarrisonClient"/> keeps one up to date. For a recorded stream or a transport of
    /// your own, make one and call <see cref="Receive"/> and <see cref="Draw"/>.
    /// </summary>
    public sealed class Mirror
    {
        private readonly Dictionary<int, Actor> actors = new();
        private readonly Dictionary<int, Thing> things = new();
        private readonly DrawClock clock = new();
        private readonly DueQueue due = new();
        private readonly ByteBuffer stream = new();
        private readonly Handlers<Actor> actorEntered = new(), actorLeft = new();
        private readonly Handlers<Thing> thingEntered = new(), thingLeft = new();
        private readonly Handlers<GameEvent> eventHappened = new();
        private Unpacker? unpacker;
        private EventUnpacker? eventUnpacker;
        private bool cutsNext;

        /// <summary>An actor has come into view. It is raised before any event about the actor.</summary>
        public event Action<Actor>? ActorEntered;

        /// <summary>An actor has gone out of view, or out of the world.</summary>
        public event Action<Actor>? ActorLeft;

        /// <summary>A thing has come into view.</summary>
        public event Action<Thing>? ThingEntered;

        /// <summary>A thing has gone out of view, or out of the world.</summary>
        public event Action<Thing>? ThingLeft;

        /// <summary>The drawn tick has reached an event.</summary>
        public event Action<GameEvent>? Happened;

        /// <summary>The latest <c>welcome</c>, with <c>rate</c>, <c>world</c> and <c>sides</c>; or nil.</summary>
        public Value Welcome { get; private set; }

        /// <summary>The tick of the latest frame.</summary>
        public long Tick => clock.Latest;

        /// <summary>The tick that poses are at. It runs a little behind <see cref="Tick"/>.</summary>
        public double DrawnTick => clock.Drawn;

        /// <summary>How many events the server no longer had when the client came back for them.</summary>
        public long MissedEvents { get; private set; }

        /// <summary>The actors in the latest frame, in no order.</summary>
        public Dictionary<int, Actor>.ValueCollection Actors => actors.Values;

        /// <summary>The things in the latest frame, in no order.</summary>
        public Dictionary<int, Thing>.ValueCollection Things => things.Values;

        // That of the latest frame, from which a new connection asks for events.
        internal long Seq { get; set; }

        internal Thrown Thrown { get; } = new();

        /// <summary>The actor in view that has this id, or null.</summary>
        public Actor? FindActor(int? id) => id is int key && actors.TryGetValue(key, out var actor) ? actor : null;

        /// <summary>The actor in view that has this name, or null.</summary>
        public Actor? FindActor(string name)
        {
            foreach (var actor in actors.Values)
            {
                if (actor.Name == name)
                {
                    return actor;
                }
            }
            return null;
        }

        /// <summary>The thing in view that has this id, or null.</summary>
        public Thing? FindThing(int? id) => id is int key && things.TryGetValue(key, out var thing) ? thing : null;

        /// <summary>
        /// Takes any part of a server's TCP stream, which starts with a <c>welcome</c> and has
        /// <c>packed</c> or <c>compact</c> frames. Other messages are passed over.
        /// </summary>
        /// <param name="bytes">The next bytes of the stream.</param>
        /// <param name="now">When they arrived, in seconds on any steady clock.</param>
        /// <exception cref="GarrisonException">The stream cannot be read. Start a new one.</exception>
        public void Receive(ReadOnlySpan<byte> bytes, double now)
        {
            stream.Append(bytes);
            try
            {
                while (Envelope.TryTake(stream, out var message))
                {
                    Apply(message, now);
                }
            }
            catch (GarrisonException)
            {
                stream.Clear();
                unpacker = null;
                throw;
            }
        }

        /// <summary>Moves the drawn tick, and raises all that is due. It then throws what handlers threw.</summary>
        /// <param name="now">The time, on the clock that <see cref="Receive"/> was given.</param>
        public void Draw(double now)
        {
            Deliver(now);
            Thrown.Rethrow();
        }

        internal void Deliver(double now)
        {
            clock.Draw(now);
            while (due.TryTake(clock.Drawn, out var record, out bool enters, out var happened))
            {
                if (record is Actor actor)
                {
                    (enters ? actorEntered : actorLeft).Raise(enters ? ActorEntered : ActorLeft, actor, Thrown);
                }
                else if (record is Thing thing)
                {
                    (enters ? thingEntered : thingLeft).Raise(enters ? ThingEntered : ThingLeft, thing, Thrown);
                }
                else
                {
                    eventHappened.Raise(Happened, happened!, Thrown);
                }
            }
        }

        // Returns the move, if the message tells of one.
        internal WorldMove? Apply(Envelope message, double now)
        {
            WorldMove? move = null;
            if (message.Is("frame"))
            {
                ApplyFrame(message, now);
            }
            else if (message.Is("welcome"))
            {
                Value welcome = message.ToValue();
                move = welcome["moved"].IsNil ? null : new WorldMove(welcome);
                (unpacker, eventUnpacker) = (new Unpacker(welcome, clock), new EventUnpacker(welcome));
                (Welcome, clock.Rate) = (welcome, welcome["rate"].Number);
            }
            if (move != null)
            {
                Empty();
            }
            return move;
        }

        // Everything leaves at once, since the ids of the next world mean other actors.
        internal void Empty()
        {
            var all = AllRecords();
            all.ForEach(record => record.Leaving = true);
            Sweep(all);
            due.ReleaseAll();
            cutsNext = true;
        }

        private void ApplyFrame(Envelope frame, double now)
        {
            // All that can fail comes first, so that a bad frame makes nothing enter or leave.
            var records = unpacker ?? throw GarrisonException.BadFrame("a frame came before the welcome");
            long tick = frame.Tick.Whole("a frame's tick"), seq = frame.Seq.Whole("a frame's seq");
            long before = clock.Latest;
            bool full = frame.Full.ScalarOrNil().Flag;
            bool compact = !frame.Compact.AtEnd;
            var events = frame.Events;
            if (compact)
            {
                events = new MsgpackReader(eventUnpacker!.Unpack(events.Bytes("a frame's events"), tick));
            }
            else
            {
                events.ListSize("a frame's events");
            }
            ReadEvents(events, tick, null);
            var bytes = compact ? frame.Compact.Bytes("a frame's compact") : frame.Packed.Bytes("a frame's packed");
            records.Unpack(bytes, compact, tick, full);

            bool cut = clock.Arrive(tick, cutsNext || (full && frame.Ref.Next == ValueKind.Nil), now);
            var leaving = full ? AllRecords() : records.Left;
            foreach (var record in leaving)
            {
                record.Leaving = true;
            }
            foreach (var record in records.Entered)
            {
                Enter(record, before);
            }
            foreach (var record in records.Changed)
            {
                record.RecordPose();
            }
            ReadEvents(events, tick, due);
            Sweep(leaving);
            if (cut)
            {
                due.ReleaseAll();
            }
            (Seq, cutsNext) = (seq, false);
            MissedEvents += frame.Missed.ScalarOrNil().Whole;
        }

        // They are maps, one after another. With no queue, it only checks them.
        private static void ReadEvents(MsgpackReader events, long frameTick, DueQueue? queue)
        {
            while (!events.AtEnd)
            {
                var happened = events.Skip();
                long tick = GameEvent.FindKey(happened, "tick").Whole("an event's tick");
                if (queue == null)
                {
                    GameEvent.CheckBytes(happened);
                }
                queue?.Add(Math.Min(tick, frameTick), happened);
            }
        }

        private List<Replica> AllRecords()
        {
            var all = new List<Replica>(actors.Values);
            all.AddRange(things.Values);
            return all;
        }

        private Replica? Find(Replica like) => like is Actor ? FindActor(like.Id) : FindThing(like.Id);

        private void Enter(Replica fresh, long dueAt)
        {
            var old = Find(fresh);
            string identity = fresh is Actor ? "type" : "kind";
            if (old != null && old.GetType() == fresh.GetType() && old[identity].Text == fresh[identity].Text)
            {
                old.Become(fresh);
                old.RecordPose();
                return;
            }
            if (old != null)
            {
                due.Add(dueAt, old, enters: false);
            }
            if (fresh is Actor actor)
            {
                actors[fresh.Id] = actor;
            }
            else
            {
                things[fresh.Id] = (Thing)fresh;
            }
            fresh.RecordPose();
            due.Add(dueAt, fresh, enters: true);
        }

        // Removes those that the frame has not brought back, or put another in the place of.
        private void Sweep(List<Replica> leaving)
        {
            foreach (var record in leaving)
            {
                if (record.Leaving && Find(record) == record)
                {
                    _ = record is Actor ? actors.Remove(record.Id) : things.Remove(record.Id);
                    due.Add(clock.Latest, record, enters: false);
                }
            }
        }
    }
}
