// The component that tells the server where a player is.
#if UNITY_2021_2_OR_NEWER
#nullable enable
using System;
using System.Threading.Tasks;
using UnityEngine;

namespace Garrison
{
    /// <summary>Gives its object an actor that NPCs can sense, and subscribes to what is around it.</summary>
    [AddComponentMenu("Garrison/Garrison Player")]
    public sealed class GarrisonPlayer : MonoBehaviour
    {
        // In metres a second. Anything faster was a teleport, and has no velocity.
        private const float FastestRun = 80;
        // With a player's token: how often it looks for an actor that is not in the world.
        private const double RejoinSeconds = 1;
        // With a player's token the view is always round its actor, and the server caps this.
        private const double WidestRadius = 1e9;

        /// <summary>The connection to use.</summary>
        public GarrisonConnection connection = null!;

        /// <summary>The actor's name, which no other player may have. A player's token sets it.</summary>
        [Tooltip("The actor's name, which no other player may have. A player's token sets it.")]
        public string actorName = "hero";

        /// <summary>The actor's character type.</summary>
        [Tooltip("The actor's character type.")]
        public string type = "player";

        /// <summary>The actor's side (faction).</summary>
        [Tooltip("The actor's side (faction).")]
        public string side = "players";

        /// <summary>How far the object's origin is above its feet, in metres.</summary>
        [Tooltip("How far the object's origin is above its feet, in metres. It is 1 for Unity's capsule.")]
        public float pivotHeight;

        /// <summary>How far to see, in metres. 0 is the whole world. Below 0, the game subscribes by itself.</summary>
        [Tooltip("How far to see, in metres. 0 is the whole world. Below 0, the game subscribes by itself.")]
        public float viewRadius = 60;

        /// <summary>Frames from the server, and reports to it, in each second.</summary>
        [Tooltip("Frames from the server, and reports to it, in each second.")]
        public float rate = 30;

        /// <summary>The most bytes for the server to send in each second. 0 is no limit.</summary>
        [Tooltip("The most bytes for the server to send in each second. 0 is no limit.")]
        public float budget;

        [NonSerialized] private Point reported;
        [NonSerialized] private double reportedAt, rejoinAt = double.PositiveInfinity;
        [NonSerialized] private int joins;
        // Its actor's id before Id became null, as that does when the actor leaves for another world.
        [NonSerialized] private int? lastId;
        // Whether the object has joined this world. From then on, it says where the actor is.
        [NonSerialized] private bool leads;
        // It waits to join; and it has moved to another world, but the object is still in the old level.
        [NonSerialized] private bool joining, arriving;
        [NonSerialized] private bool quitting;

        /// <summary>The object was moved to its actor: on joining, by a load or a transfer, or for a refused move.</summary>
        public event Action? Placed;

        /// <summary>The server refused a report. If it refused the move, the object is now back at its actor.</summary>
        public event Action<GarrisonException>? Refused;

        /// <summary>The actor's id, or null while it has none.</summary>
        [field: NonSerialized]
        public int? Id { get; private set; }

        /// <summary>The actor as the server has it, or null.</summary>
        public Actor? Actor => connection.Client.Mirror.FindActor(Id);

        /// <summary>What it reports of the player. Set its <c>Stance</c>, <c>Gait</c> and the like.</summary>
        public PlayerReport Report { get; } = new(default, default);

        private Point Feet => UnityAxes.ToPoint(transform.position - new Vector3(0, pivotHeight, 0));

        private float Heading => Axes.Unity.FromYaw(transform.eulerAngles.y);

        // The actor of a player's token, or null for any other token.
        private string? TokensActor => connection.Client.Mirror.Welcome["actor"] is { Kind: ValueKind.Text } actor
            ? actor.AsString()
            : null;

        /// <summary>
        /// Owns the actor of this name, or spawns one. Call it to come back after being removed. With a
        /// player's token it takes over that token's actor, and waits for it if there is none.
        /// </summary>
        public void Join()
        {
            (lastId, Id, rejoinAt) = (Id ?? lastId, null, double.PositiveInfinity);
            (joining, arriving) = (true, false);
            if (TokensActor is string named)
            {
                connection.Players.Add(actorName = named);
                TakeOver(++joins);
            }
            else
            {
                OwnOrSpawn(++joins);
            }
        }

        private Task Subscribe()
        {
            var view = viewRadius > 0
                ? new Subscription { Follow = new NameOrId[] { actorName }, Radius = viewRadius }
                : new Subscription { Radius = WidestRadius };
            (view.Rate, view.Budget) = (rate, budget > 0 ? budget : (double?)null);
            return viewRadius < 0 ? Task.CompletedTask : connection.Client.SubscribeAsync(view);
        }

        private async void TakeOver(int join)
        {
            var found = connection.Client.QueryAsync(new ActorQuery(actorName));
            var errors = await Task.WhenAll(ErrorOf(found), ErrorOf(Subscribe()));
            if (join != joins || this == null)
            {
                return;
            }
            if ((errors[0] ?? errors[1]) is not { } error)
            {
                (Id, reportedAt) = (found.Result["id"].AsInt(), double.NegativeInfinity);
                MoveTo(found.Result);
            }
            else if (error.Code is "not_found" or "rate_limited")
            {
                rejoinAt = Time.unscaledTimeAsDouble + RejoinSeconds;
            }
            else if (error.Code != "disconnected")
            {
                Debug.LogWarning($"Garrison: {actorName} could not join: {error.Message}", this);
            }
        }

        private async void OwnOrSpawn(int join)
        {
            var client = connection.Client;
            var terms = new Ownership { Grace = 10 };
            // All at once, so that no load comes between them. The spawn fails if the actor exists.
            var spawn = new SpawnCommand(type, side, Feet) { Name = actorName, Heading = Heading };
            Task<int> spawned = client.SpawnAsync(spawn, terms), owned = client.OwnAsync(actorName, terms);
            var found = client.QueryAsync(new ActorQuery(actorName));
            var subscribed = Subscribe();
            var errors = await Task.WhenAll(ErrorOf(spawned), ErrorOf(owned), ErrorOf(found), ErrorOf(subscribed));
            if (join != joins)
            {
                return;
            }
            joining = false;
            if (this == null) // destroyed while it waited
            {
                if (errors[1] == null && !quitting && client.State != ClientState.Closed)
                {
                    client.Send(new RemoveCommand(owned.Result));
                }
                return;
            }
            var refusal = errors[1] is { Code: "not_found" } ? errors[0] ?? errors[1] : errors[1] ?? errors[2];
            if ((refusal ?? errors[3]) is { Code: not "disconnected" } error)
            {
                Debug.LogWarning($"Garrison: {actorName} could not join: {error.Message}", this);
            }
            if (refusal == null)
            {
                bool follows = !leads && errors[0] != null;
                (Id, reportedAt, leads) = (owned.Result, double.NegativeInfinity, true);
                if (follows)
                {
                    MoveTo(found.Result);
                }
            }
        }

        private static async Task<GarrisonException?> ErrorOf(Task request)
        {
            try
            {
                await request;
                return null;
            }
            catch (GarrisonException error)
            {
                return error;
            }
        }

        private void JoinNewWorld()
        {
            (leads, Id, lastId) = (false, null, null);
            Join();
        }

        private void OnMoved(WorldMove move)
        {
            int? last = Id ?? lastId;
            (Id, lastId) = (null, null);
            if (last is int old && move.Ids.TryGetValue(old, out int id))
            {
                (Id, joining, arriving, rejoinAt) = (id, false, true, double.PositiveInfinity);
                Arrive(id, ++joins);
            }
            else if (joining || TokensActor != null)
            {
                JoinNewWorld();
            }
        }

        // It does not spawn: an actor that is not found has been removed, or is on its way again.
        private async void Arrive(int id, int join)
        {
            var found = connection.Client.QueryAsync(new ActorQuery(id));
            var error = await ErrorOf(found);
            if (join != joins || this == null)
            {
                return;
            }
            if (error == null)
            {
                (reportedAt, arriving) = (double.NegativeInfinity, false);
                MoveTo(found.Result);
            }
            else if (TokensActor != null)
            {
                rejoinAt = Time.unscaledTimeAsDouble + RejoinSeconds;
            }
        }

        private void MoveTo(Value actor)
        {
            var at = new Point(actor["x"].AsFloat(), actor["y"].AsFloat(), actor["z"].AsFloat());
            transform.SetPositionAndRotation(
                UnityAxes.ToVector(at) + new Vector3(0, pivotHeight, 0),
                UnityAxes.ToRotation(actor["heading"].AsFloat()));
            Report.Stance = Report.Stance == null ? null : actor["stance"].AsString();
            GarrisonConnection.Raise(Placed, handler => handler());
        }

        private void OnEnable()
        {
            if (connection == null)
            {
                Debug.LogWarning("Garrison: give this player a connection", this);
                enabled = false;
                return;
            }
            quitting = false;
            connection.Players.Add(actorName);
            connection.Connected += JoinNewWorld;
            connection.Moving += OnMoved;
            connection.Client.OwnershipLost += OnOwnershipLost;
            connection.Client.Problem += OnProblem;
            connection.Client.Mirror.Happened += OnHappened;
            connection.Client.Mirror.ActorEntered += OnEntered;
            if (connection.Client.State is ClientState.Connected or ClientState.Reconnecting)
            {
                Join();
            }
        }

        private void LateUpdate()
        {
            if (Time.unscaledTimeAsDouble >= rejoinAt && connection.Client.State == ClientState.Connected)
            {
                Join();
            }
            double seconds = Time.timeAsDouble - reportedAt;
            bool due = seconds * rate >= 0.9; // a little early is better than a whole frame late
            if (!due || Id == null || connection.Client.State != ClientState.Connected || Actor is { Alive: false })
            {
                return;
            }
            // A report that followed a load would move the actor from its saved place.
            if (connection.Client.IsLoading || arriving)
            {
                return;
            }
            Point at = Feet;
            double x = (at.X - reported.X) / seconds, y = (at.Y - reported.Y) / seconds;
            // By name, since a load may have just given the id to another actor.
            (Report.Actor, Report.At, Report.Heading) = (actorName, at, Heading);
            Report.Velocity = x * x + y * y < FastestRun * FastestRun ? (x, y) : (0, 0);
            connection.Client.Report(Report);
            connection.Client.SendReports();
            (reported, reportedAt) = (at, Time.timeAsDouble);
        }

        private void OnDisable()
        {
            if (connection != null)
            {
                connection.Connected -= JoinNewWorld;
                connection.Moving -= OnMoved;
                connection.Client.OwnershipLost -= OnOwnershipLost;
                connection.Client.Problem -= OnProblem;
                connection.Client.Mirror.Happened -= OnHappened;
                connection.Client.Mirror.ActorEntered -= OnEntered;
            }
        }

        // When the game quits, the actor stays in the world that a local server saves.
        private void OnApplicationQuit() => quitting = true;

        private void OnDestroy()
        {
            if (!quitting && Id is int id && connection != null && connection.Client.State != ClientState.Closed
                && TokensActor == null)
            {
                connection.Client.Send(new RemoveCommand(id));
            }
        }

        private void OnOwnershipLost(int id)
        {
            if (id == Id)
            {
                Join();
            }
        }

        private void OnProblem(GarrisonException error)
        {
            bool isMine = error.IsAboutReport && Id != null && (error.Actor ?? Id) == Id;
            if (isMine && error is { Code: "refused", At: Point at })
            {
                transform.position = UnityAxes.ToVector(at) + new Vector3(0, pivotHeight, 0);
                reported = at;
                GarrisonConnection.Raise(Placed, handler => handler());
            }
            if (isMine)
            {
                GarrisonConnection.Raise(Refused, handler => handler(error));
            }
            // The actor may have gone while the connection was lost.
            if (error.Code == "not_found" && Id != null && TokensActor != null && (isMine || Actor is not { Alive: true }))
            {
                Join();
            }
        }

        // The game may have spawned the actor anew while the connection was lost.
        private void OnEntered(Actor entered)
        {
            if (Id != null && entered.Id != Id && entered.Name == actorName && TokensActor != null)
            {
                Join();
            }
        }

        private void OnHappened(GameEvent happened)
        {
            if (happened is LoadedEvent)
            {
                JoinNewWorld();
            }
            else if (happened is RemovedEvent && happened.Actor == Id)
            {
                (lastId, Id, rejoinAt) = (Id, null, TokensActor == null ? double.PositiveInfinity : 0);
            }
        }
    }
}
#endif
