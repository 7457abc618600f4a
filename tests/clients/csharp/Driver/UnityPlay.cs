// Plays the Unity components against a real server, on the stand-ins of ../Engines.
using UnityEngine;
using static Driver.Output;

namespace Driver;

internal static class UnityPlay
{
    private static GarrisonConnection Connection => Stage.Scripts.OfType<GarrisonConnection>().Single();

    private static GarrisonPlayer Player => Stage.Scripts.OfType<GarrisonPlayer>().Single();

    private static IEnumerable<GarrisonNpc> Npcs => Stage.Scripts.OfType<GarrisonNpc>();

    // The steps of docs/csharp.md, and then a domain reload and a player that is destroyed.
    public static void Chase(GarrisonClient observer, string[] words)
    {
        var actions = new HashSet<string>();
        var prefab = new GarrisonNpc { pivotHeight = 1 };
        prefab.actionStarted.AddListener(action => actions.Add(action));
        Build(new GarrisonConnection { address = words[0] }, prefab);
        Stage.Add(Player.gameObject, new Hero());
        Until(() => Npcs.Any(npc => npc.name == "sentry"));
        var sentry = Npcs.Single(npc => npc.name == "sentry");
        Value post = Show(sentry.transform);
        Stage.Axes["Horizontal"] = -1;
        Until(() => Player.transform.position.x < -18);
        Stage.Axes.Clear();
        Until(() => Stage.Logged.Count > 0 && sentry.transform.position.x > -24);
        Print(("post", post), ("logged", Stage.Logged[0]), ("actions", actions.Select(one => (Value)one).ToArray()));
        Print(("player", Show(Player.transform)), ("actor", Player.Actor!.At), ("heading", Player.Actor.Heading));

        int? id = Player.Id;
        Stage.ReloadDomain();
        int between = Npcs.Count();
        Until(() => Player.Actor != null);
        Print(("same_actor", Player.Id == id), ("between", between),
            ("drawn", Npcs.Count()), ("in_view", Connection.Client.Mirror.Actors.Count));

        UnityEngine.Object.Destroy(Player.gameObject);
        Until(() => Connection.Client.Mirror.FindActor("hero") == null);
        Stage.Quit();
        observer.Wait(observer.ConnectAsync(words[0]));
        Print(("gone", Checks.Outcome(observer, () => observer.QueryAsync(new ActorQuery("hero")))),
            ("warnings", Warnings()));
    }

    // A load, a new type, and two sessions of play on one data folder.
    public static void WithLocalServer(GarrisonClient _, string[] words)
    {
        Stage.StreamingAssets = words[0];
        foreach (bool first in new[] { true, false })
        {
            Stage.InEditor = first;
            Build(new GarrisonConnection { serverProgram = words[1], serverArguments = words[2..] }, null);
            Until(() => Player.Actor != null);
            var client = Connection.Client;
            if (first)
            {
                client.Send(new SetCommand("P") { Type = "archer" });
                Until(() => Npcs.Any());
                client.Wait(client.SaveAsync("slot"));
                client.Send(new RemoveCommand("hero"));
                Until(() => Player.Id == null);
                client.Wait(client.QueryAsync(new ThingsQuery()));
                // Reports that were sent before the player heard of its removal.
                Stage.Warnings.RemoveAll(warning => warning.Contains("actor: unknown actor"));
                client.Wait(client.LoadAsync("slot"));
                Until(() => Player.Actor != null);
                client.Wait(client.SendAsync(new SetCommand("hero") { Health = 61 }));
            }
            else
            {
                Print(("health", Player.Actor!.Health),
                    ("drawn", Npcs.Select(npc => (Value)npc.name).ToArray()),
                    ("warnings", Warnings()));
            }
            Stage.Quit();
        }
    }

    // The server runs under test_csharp.py's LAUNCHER, which keeps its files in the folder words[0].
    public static void Mishaps(GarrisonClient _, string[] words)
    {
        string held = Path.Combine(words[0], "held");
        var failed = new List<Value>();
        int placed = 0;
        void Scene()
        {
            Build(new GarrisonConnection { serverProgram = words[1], serverArguments = words[2..] }, new GarrisonNpc());
            Connection.Failed += error => failed.Add(error.Code);
            Player.Placed += () => placed++;
            Player.viewRadius = 0;
        }
        void Hurry(Func<bool> done) => Until(() =>
        {
            Stage.Skipped += 0.1;
            return done();
        });
        void Walk(float x)
        {
            Player.transform.position = new Vector3(-x, 1, 20);
            Until(() => Player.Actor?.X == x);
        }
        void Kill()
        {
            int id = int.Parse(File.ReadAllText(Path.Combine(words[0], "pid")), null);
            using var server = System.Diagnostics.Process.GetProcessById(id);
            server.Kill();
        }
        void Note(string step) => Print(("step", step), ("object", Show(Player.transform)), ("placed", placed),
            ("warnings", Stage.Warnings.Count), ("failed", failed.ToArray()));

        Stage.InEditor = false;
        Directory.CreateDirectory(held);
        Scene();
        Player.enabled = false;
        Connection.Connected += () => throw new FormatException("a bug in the game");
        Player.enabled = true;
        Until(() => Stage.Warnings.Count > 0);
        Directory.Delete(held);
        Hurry(() => Player.Actor != null && Npcs.Any());
        Note("started");

        Player.transform.eulerAngles = new Vector3(0, 45, 0);
        Walk(10);
        Connection.Client.Wait(Connection.Client.SaveAsync("slot"));
        Player.transform.eulerAngles = default;
        Walk(20);
        var loading = Connection.Client.LoadAsync("slot");
        Hurry(() => loading.IsCompleted && Player.Id != null);
        Note("loaded");

        Walk(12);
        Stage.Quit();
        Scene();
        Until(() => Player.Id != null);
        Note("next scene");

        Kill();
        Until(() => Connection.Client.State == ClientState.Closed);
        Hurry(() => Player.Actor != null);
        Note("restarted");

        File.WriteAllText(Path.Combine(words[0], "broken"), "");
        Kill();
        Hurry(() => failed.Count > 0);
        Note("given up");
        Print(("errors", Stage.Errors.Select(one => (Value)one).ToArray()));
        Stage.Quit();
    }

    // With the player's token words[1]. The game's own server, with the token words[2], spawns the actor late.
    public static void WithPlayersToken(GarrisonClient game, string[] words)
    {
        var refusals = new List<Value>();
        void Spawn(float x)
        {
            game.Wait(game.SendAsync(new SpawnCommand("player", "players", new Point(x, 20)) { Name = "ann" }));
            Until(() => Player.Id != null && Player.Actor?.X == x);
            Print(("name", Player.actorName), ("object", Show(Player.transform)), ("drawn", Npcs.Count()));
        }
        game.Options.Token = words[2];
        game.Wait(game.ConnectAsync(words[0]));
        Build(new GarrisonConnection { address = words[0], token = words[1] }, new GarrisonNpc());
        (Player.budget, Player.Report.Visibility, Player.Report.Teleport) = (4000, 0.5, true);
        Player.Refused += error => refusals.Add(error.Code);
        Until(() => Connection.Client.State == ClientState.Connected);
        Connection.Client.Wait(Connection.Client.RenewAsync(words[1]));
        Spawn(5);
        Player.transform.position = new Vector3(-5.25f, 1, 20);
        Until(() => Player.Actor!.X == 5.25f);
        Player.transform.position = new Vector3(-25, 1, 20);
        Until(() => refusals.Count > 0);
        Print(("refused", refusals[0]), ("object", Show(Player.transform)), ("warnings", Warnings()));
        game.Wait(game.SendAsync(new RemoveCommand("ann")));
        Spawn(35); // too far for a report of the old actor, still on its way, to move the new one
        Stage.Quit();
    }

    // With the token words[1], in the world `cave`. The game's own server, with words[2], sends the player to `main`.
    public static void BetweenWorlds(GarrisonClient game, string[] words)
    {
        int placed = 0;
        (game.Options.Token, game.Options.World) = (words[2], "cave");
        game.Wait(game.ConnectAsync(words[0]));
        Build(new GarrisonConnection { address = words[0], token = words[1], world = "cave" }, new GarrisonNpc());
        Connection.Moved += move => Print(
            ("to", move.To), ("has_new_id", move.Ids.Values.Contains(Player.Id ?? 0)), ("drawn", Npcs.Count()));
        Until(() => Player.Actor != null && Npcs.Any());
        Player.Placed += () => placed++;
        game.Wait(game.SendAsync(new TransferCommand("hero", "main") { At = new Point(30, 9) }));
        Until(() => placed > 0 && Player.Actor != null);
        Print(("object", Show(Player.transform)), ("actor", Player.Actor!.At),
            ("drawn", Npcs.Select(npc => (Value)npc.name).ToArray()));
        Player.transform.position = new Vector3(-30.25f, 1, 9);
        Until(() => Player.Actor!.X == 30.25f);
        Print(("warnings", Warnings()));
        Stage.Quit();
    }

    private static void Build(GarrisonConnection connection, GarrisonNpc? prefab)
    {
        var game = new GameObject();
        Stage.Add(game, connection);
        GarrisonSpawner.TypePrefab archer = new() { type = "archer", prefab = new GarrisonNpc() };
        Stage.Add(game, new GarrisonSpawner { connection = connection, defaultPrefab = prefab, prefabs = [archer] });
        var capsule = new GameObject();
        capsule.transform.position = new Vector3(-14, 1, 20);
        Stage.Add(capsule, new GarrisonPlayer { connection = connection, pivotHeight = 1 });
    }

    private static void Until(Func<bool> done) => Checks.Until(Stage.Frame, done);

    private static Value Warnings() => Stage.Warnings.Select(one => (Value)one).ToArray();

    private static Value Show(Transform one) =>
        new Value[] { one.position.x, one.position.y, one.position.z, one.eulerAngles.y };
}
