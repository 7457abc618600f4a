// The component that has the client, and updates it in each frame.
#if UNITY_2021_2_OR_NEWER
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;

namespace Garrison
{
    /// <summary>Connects to a server, or starts one, for as long as it is enabled.</summary>
    [AddComponentMenu("Garrison/Garrison Connection")]
    [DefaultExecutionOrder(-100)] // so that other scripts see this frame's poses
    public sealed class GarrisonConnection : MonoBehaviour
    {
        private const double RetrySeconds = 2;
        // A local server is given up after this many failures, unless it ran this long between two.
        private const int MostFailures = 3;
        private const double SteadySeconds = 30;

        /// <summary>The server, as host:port or tls://host:port.</summary>
        [Tooltip("The server, as host:port or tls://host:port. It is not used with a local server.")]
        public string address = "127.0.0.1:7700";

        /// <summary>The access token, if the server has tokens.</summary>
        [Tooltip("The access token, if the server has tokens.")]
        public string token = "";

        /// <summary>The name of the world to join, or empty for the server's first.</summary>
        [Tooltip("The name of the world to join, or empty for the server's first.")]
        public string world = "";

        /// <summary>Whether to stay in that world when the players are transferred to another.</summary>
        [Tooltip("Whether to stay in that world when the players are transferred to another.")]
        public bool stay;

        /// <summary>The program of a local server, or empty. A relative path is from StreamingAssets.</summary>
        [Tooltip("The program of a local server, or empty. A relative path is from StreamingAssets.")]
        public string serverProgram = "";

        /// <summary>The arguments of a local server.</summary>
        [Tooltip("The arguments of a local server.")]
        public string[] serverArguments = { "serve" };

        // Unity would carry even private fields over a domain reload, but the client does not survive one.
        [NonSerialized] private double connectAt, steadyAt;
        [NonSerialized] private int failures;
        [NonSerialized] private string? givenToken, givenWorld;
        [NonSerialized] private bool active, updating, warned;

        /// <summary>
        /// The client has connected afresh, and has no actors or subscription. A reconnection does not raise
        /// it.
        /// </summary>
        public event Action? Connected;

        /// <summary>It has followed its players to another world. Change the level here.</summary>
        public event Action<WorldMove>? Moved;

        // For the players, which must have their new ids before the game hears of a move.
        internal event Action<WorldMove>? Moving;

        /// <summary>It has given up. To try again, disable this component and enable it.</summary>
        public event Action<GarrisonException>? Failed;

        /// <summary>The client. A domain reload makes a new one, so add handlers in <c>OnEnable</c>.</summary>
        public GarrisonClient Client { get; } = new();

        // The names of the actors that this game moves and draws itself.
        internal HashSet<string> Players { get; } = new();

        private void OnEnable()
        {
            Client.Problem += OnProblem;
            Client.Disconnected += Retry;
            Client.Moved += OnMoved;
            // Not until Update, so that a script's Awake or Start can set the address.
            (connectAt, failures, active, warned) = (0, 0, true, false);
        }

        private void Update()
        {
            if (Time.unscaledTimeAsDouble >= connectAt && Client.State == ClientState.Closed)
            {
                connectAt = steadyAt = double.PositiveInfinity;
                Connect();
            }
            updating = true;
            try
            {
                Client.Update();
            }
            finally
            {
                updating = false;
            }
        }

        // Unity also calls this before a domain reload, and when the game quits.
        private void OnDisable()
        {
            active = false;
            Client.Problem -= OnProblem;
            Client.Disconnected -= Retry;
            Client.Moved -= OnMoved;
            var closed = Client.CloseAsync();
            if (updating)
            {
                return;
            }
            // The editor goes on, and its next server may need the same data folder.
            if (Application.isEditor)
            {
                Client.Wait(closed);
            }
            Client.Update();
        }

        private async void Connect()
        {
            // Only if it has changed, since the client may have a token that was renewed.
            if (token.Length > 0 && token != givenToken)
            {
                Client.Options.Token = givenToken = token;
            }
            // Likewise, since the client may have moved.
            if (world != (givenWorld ?? ""))
            {
                (Client.Options.World, givenWorld) = (world.Length > 0 ? world : null, world);
            }
            Client.Options.Stay = stay;
            try
            {
                await (serverProgram.Length > 0
                    ? Client.StartAsync(Program(), serverArguments)
                    : Client.ConnectAsync(address));
            }
            catch (GarrisonException error)
            {
                Retry(error);
                return;
            }
            (warned, steadyAt) = (false, Time.unscaledTimeAsDouble + SteadySeconds);
            Raise(Connected, handler => handler());
        }

        // A bare name is looked for on the PATH.
        private string Program() => Path.GetFileName(serverProgram) == serverProgram
            ? serverProgram
            : Path.Combine(Application.streamingAssetsPath, serverProgram);

        private void Retry(GarrisonException error)
        {
            if (!active)
            {
                return;
            }
            double now = Time.unscaledTimeAsDouble;
            failures = now >= steadyAt ? 1 : failures + 1;
            bool mayPass = error.Code is "disconnected" or "start_failed" or "limit" or "unavailable";
            if (!mayPass || (serverProgram.Length > 0 && failures >= MostFailures))
            {
                Debug.LogError($"Garrison has given up: {error.Code}: {error.Message}", this);
                Raise(Failed, handler => handler(error));
                return;
            }
            if (!warned)
            {
                Log(error);
            }
            (connectAt, warned) = (now + RetrySeconds, true);
        }

        // A handler that throws must not keep a player from joining.
        internal static void Raise<T>(T? handlers, Action<T> call) where T : Delegate
        {
            foreach (var handler in handlers?.GetInvocationList() ?? Array.Empty<Delegate>())
            {
                try
                {
                    call((T)handler);
                }
                catch (Exception error)
                {
                    Debug.LogException(error);
                }
            }
        }

        private void OnMoved(WorldMove move)
        {
            Raise(Moving, handler => handler(move));
            Raise(Moved, handler => handler(move));
        }

        // A player deals with a move that is refused.
        private void OnProblem(GarrisonException error)
        {
            if (error is not { Code: "refused", Actor: int id }
                || !Players.Contains(Client.Mirror.FindActor(id)?.Name ?? ""))
            {
                Log(error);
            }
        }

        private void Log(GarrisonException error) => Debug.LogWarning($"Garrison: {error.Code}: {error.Message}", this);
    }
}
#endif
