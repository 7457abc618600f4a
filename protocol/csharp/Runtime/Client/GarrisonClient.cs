// The client that a game talks to.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Garrison
{
    /// <summary>How a client stands with its server.</summary>
    public enum ClientState
    {
        /// <summary>It has not connected, was closed, or has given up. Requests fail.</summary>
        Closed,
        /// <summary>It waits for a local server or for its first welcome. Requests wait.</summary>
        Connecting,
        /// <summary>Requests are sent at once.</summary>
        Connected,
        /// <summary>It has lost the connection, and tries to get it back. Requests wait.</summary>
        Reconnecting,
    }

    /// <summary>
    /// A connection to a Garrison server. Use it from one thread, and call <see cref="Update"/> in
    /// each of the game's frames: every task ends, and every event is raised, inside that call. A
    /// task that fails has a <see cref="GarrisonException"/>.
    /// </summary>
    public sealed class GarrisonClient : IDisposable
    {
        private readonly Session session;
        private readonly Queue<(Task Gone, TaskCompletionSource<bool> Told)> closings = new();
        private bool updating;

        /// <summary>A client that is not yet connected.</summary>
        public GarrisonClient(ClientOptions? options = null)
        {
            Options = options ?? new ClientOptions();
            Handlers<GarrisonException> problem = new(), disconnected = new();
            Handlers<int> ownershipLost = new();
            Handlers<WorldMove> moved = new();
            session = new Session(
                Options, Mirror,
                error => problem.Raise(Problem, error, Mirror.Thrown),
                error => disconnected.Raise(Disconnected, error, Mirror.Thrown),
                id => ownershipLost.Raise(OwnershipLost, id, Mirror.Thrown),
                move => moved.Raise(Moved, move, Mirror.Thrown));
        }

        /// <summary>An error that no task has: a refused <see cref="Send"/> or report, or a bad frame.</summary>
        public event Action<GarrisonException>? Problem;

        /// <summary>It has closed: the token has expired, or the server is gone or has another world.</summary>
        public event Action<GarrisonException>? Disconnected;

        /// <summary>After a lost connection, the actor with this id could not be owned again.</summary>
        public event Action<int>? OwnershipLost;

        /// <summary>
        /// It has followed its actors to another world. The old world's actors have left the mirror, and
        /// none of the new world's has entered. From now on, report only new ids and places.
        /// </summary>
        public event Action<WorldMove>? Moved;

        /// <summary>The client's settings.</summary>
        public ClientOptions Options { get; }

        /// <summary>What the subscription has in view. Everything leaves it when the client closes.</summary>
        public Mirror Mirror { get; } = new();

        /// <summary>How the client stands with its server.</summary>
        public ClientState State => session.State;

        /// <summary>Whether a load has no answer yet. A command sent now would change the loaded world.</summary>
        public bool IsLoading => session.Requests.Has("load");

        /// <summary>Connects, and gives the welcome. A client that has closed may connect again.</summary>
        /// <param name="address"><c>host:port</c>, or <c>tls://host:port</c>.</param>
        public Task<Value> ConnectAsync(string address = "127.0.0.1:7700")
        {
            var task = Promise(out var answered);
            session.Open(new Address(address), answered);
            return task;
        }

        /// <summary>Starts a local server, connects to it, and gives the welcome.</summary>
        /// <param name="program">The program to run, such as <c>garrison</c>.</param>
        /// <param name="arguments">Such as <c>serve</c> and a scenario. The client adds the port.</param>
        public Task<Value> StartAsync(string program, params string[] arguments)
        {
            var task = Promise(out var answered);
            session.Open(program, arguments, answered);
            return task;
        }

        /// <summary>Closes the connection. The task ends once a local server has saved and gone.</summary>
        public Task CloseAsync()
        {
            Dispose();
            var told = new TaskCompletionSource<bool>();
            closings.Enqueue((session.Gone, told));
            return told.Task;
        }

        /// <summary>Closes the connection, and tells a local server to stop. It does not wait.</summary>
        public void Dispose() => session.Close(GarrisonException.Disconnected("the client was closed"));

        /// <summary>
        /// Applies what has arrived, moves the drawn tick, and delivers what is due. It never blocks.
        /// What a handler throws is thrown at the end; several make an <see cref="AggregateException"/>.
        /// </summary>
        public void Update()
        {
            if (updating)
            {
                throw new InvalidOperationException("Update and Wait cannot be called from inside Update: use await");
            }
            updating = true;
            try
            {
                Mirror.Deliver(session.Poll());
                // Those that these add are left for the next call, so that a retry cannot loop for ever.
                for (int left = session.Outcomes.Count; left > 0; left--)
                {
                    session.Outcomes.Dequeue()();
                }
                session.SendDueReports();
                while (closings.Count > 0 && closings.Peek().Gone.IsCompleted)
                {
                    closings.Dequeue().Told.SetResult(true);
                }
            }
            finally
            {
                updating = false;
            }
            Mirror.Thrown.Rethrow();
        }

        /// <summary>Blocks, and calls <see cref="Update"/>, until the task ends. It is for tools and tests.</summary>
        public void Wait(Task task)
        {
            for (Update(); !task.IsCompleted; Update())
            {
                Thread.Sleep(1);
            }
            task.GetAwaiter().GetResult();
        }

        /// <summary>Blocks, and calls <see cref="Update"/>, until the task gives its result.</summary>
        public T Wait<T>(Task<T> task)
        {
            Wait((Task)task);
            return task.Result;
        }

        /// <summary>Sends a command, and makes no garbage. A refusal goes to <see cref="Problem"/>.</summary>
        public void Send(Command command)
        {
            session.Requests.Begin("command").Key("command").Write(command);
            session.Submit(null);
        }

        /// <summary>
        /// Says where a player is, and makes no garbage. The latest report of each actor is sent, at most
        /// once a tick and before any later request. It is dropped unless the client is connected. A
        /// refusal goes to <see cref="Problem"/>.
        /// </summary>
        public void Report(PlayerReport report) => session.Add(report);

        /// <summary>Sends the reports that <see cref="Update"/> would, for a game that reports after it.</summary>
        public void SendReports() => session.SendDueReports();

        /// <summary>
        /// Gives a new token for the same player. The result has when that <c>expires</c>. Unless it is
        /// refused, later connections use it too.
        /// </summary>
        public Task<Value> RenewAsync(string token)
        {
            string? old = Options.Token;
            Options.Token = token;
            var task = Promise(out var answered);
            session.Requests.Begin("renew").Key("token").Write(token);
            session.Submit((result, error) =>
            {
                if (error is { Code: not "disconnected" } && Options.Token == token)
                {
                    Options.Token = old;
                }
                answered(result, error);
            });
            return task;
        }

        /// <summary>Sends a command, and gives its result.</summary>
        public Task<Value> SendAsync(Command command)
        {
            session.Requests.Begin("command").Key("command").Write(command);
            return Submit();
        }

        /// <summary>
        /// Sends commands together. Gives a list, with <c>result</c>, or <c>code</c> and <c>message</c>, for
        /// each.
        /// </summary>
        public Task<Value> BatchAsync(IEnumerable<Command> commands)
        {
            var all = commands.ToArray();
            var writer = session.Requests.Begin("batch");
            writer.Key("commands").BeginList(all.Length);
            foreach (var command in all)
            {
                writer.Write(command);
            }
            return Submit();
        }

        /// <summary>Spawns an actor that this client owns, and gives its id.</summary>
        public Task<int> SpawnAsync(SpawnCommand spawn, Ownership? terms = null)
        {
            var kept = (terms ?? new Ownership()).Freeze();
            var writer = session.Requests.Begin("command");
            writer.Key("command").Write(spawn);
            writer.Key("own").Write(kept);
            return SubmitOwning(kept);
        }

        /// <summary>Makes this client an actor's owner, and gives the actor's id.</summary>
        public Task<int> OwnAsync(NameOrId actor, Ownership? terms = null)
        {
            var kept = (terms ?? new Ownership()).Freeze();
            var writer = session.Requests.Begin("own");
            writer.Key("actor").Write(actor);
            kept.WriteKeys(writer);
            return SubmitOwning(kept);
        }

        /// <summary>
        /// Starts frames, in place of any earlier subscription. It ends once the first is in the mirror.
        /// </summary>
        public Task SubscribeAsync(Subscription? subscription = null)
        {
            var copy = (subscription ?? new Subscription()).Freeze();
            copy.WriteKeys(session.Requests.Begin("subscribe"));
            var task = Promise(out var answered);
            session.Submit(answered, _ => session.Subscription = copy, copy);
            return task;
        }

        /// <summary>Sends a query, and gives its answer.</summary>
        public Task<Value> QueryAsync(Query query)
        {
            query.WriteKeys(session.Requests.Begin("query"));
            return Submit();
        }

        /// <summary>Stops the server's clock.</summary>
        public Task<Value> PauseAsync() => RequestAsync("pause");

        /// <summary>Starts the server's clock again.</summary>
        public Task<Value> ResumeAsync() => RequestAsync("resume");

        /// <summary>Runs ticks as fast as the server can. It fails if the connection is lost meanwhile.</summary>
        public Task<Value> StepAsync(int ticks = 1) => RequestAsync("step", ("ticks", ticks));

        /// <summary>Saves the game in a slot. The server needs <c>--data</c>.</summary>
        public Task<Value> SaveAsync(string slot, string? label = null) =>
            RequestAsync("save", ("slot", slot), ("label", label));

        /// <summary>Replaces the world with a saved game. The mirror shows it when the task ends.</summary>
        public Task<Value> LoadAsync(string slot) => RequestAsync("load", ("slot", slot));

        /// <summary>
        /// Lists the saved games, each with <c>slot</c>, <c>tick</c>, <c>saved_at</c> and <c>label</c>.
        /// </summary>
        public Task<Value> SlotsAsync() => RequestAsync("slots");

        /// <summary>Deletes a saved game.</summary>
        public Task<Value> DeleteSlotAsync(string slot) => RequestAsync("delete_slot", ("slot", slot));

        /// <summary>Lists the worlds, each with <c>name</c>, <c>scenario</c>, <c>state</c> and more.</summary>
        public Task<Value> WorldsAsync() => RequestAsync("worlds");

        /// <summary>Makes a world. It needs the role <c>admin</c>.</summary>
        public Task<Value> CreateWorldAsync(
            string name, string scenario, long? seed = null, double? emptySeconds = null) => RequestAsync(
            "create_world", ("name", name), ("scenario", scenario), ("seed", seed ?? Value.Nil),
            ("empty_seconds", emptySeconds ?? Value.Nil));

        /// <summary>Ends a world. It needs the role <c>admin</c>.</summary>
        public Task<Value> DestroyWorldAsync(string name, bool force = false) =>
            RequestAsync("destroy_world", ("name", name), ("force", force));

        /// <summary>Sends any message that has a result, such as <c>RequestAsync("speed", ("speed", 2))</c>.</summary>
        public Task<Value> RequestAsync(string op, params (string Key, Value Value)[] fields)
        {
            var writer = session.Requests.Begin(op);
            foreach (var (key, value) in fields)
            {
                writer.Key(key).Write(value);
            }
            return Submit();
        }

        private Task<Value> Submit(Action<Value>? accepted = null)
        {
            var task = Promise(out var answered);
            session.Submit(answered, accepted);
            return task;
        }

        private Task<int> SubmitOwning(FieldSet terms)
        {
            static int IdOf(Value result) => result["id"].Int;
            var task = Promise(IdOf, out var answered);
            session.Submit(answered, result => session.Owned[IdOf(result)] = terms);
            return task;
        }

        private static Task<Value> Promise(out Answered answered) => Promise(result => result, out answered);

        private static Task<T> Promise<T>(Func<Value, T> convert, out Answered answered)
        {
            var promise = new TaskCompletionSource<T>();
            answered = (result, error) => _ =
                error == null ? promise.TrySetResult(convert(result)) : promise.TrySetException(error);
            return promise.Task;
        }
    }
}
