// Counts what a game's steady frames allocate.
using static Driver.Output;

namespace Driver;

internal static class Garbage
{
    private const int Rounds = 40, Tries = 5;

    public static void Measure(GarrisonClient client, string[] words)
    {
        var mirror = client.Mirror;
        client.Wait(client.ConnectAsync(words[0]));
        int hero = client.Wait(client.SpawnAsync(new SpawnCommand("player", "watch", new Point(50, 1))));
        client.Wait(client.SubscribeAsync(new Subscription { ExtraFields = ["velocity_x"] }));
        var walker = mirror.FindActor("walker")!;
        var place = new PlayerReport(hero, default) { Stance = "crouch", Velocity = (1, 0) };
        var damage = new DamageCommand(hero, 0.01) { Weapon = "épée", By = "walker" };
        int hits = 0;
        double sum = 0, walked = 0;
        mirror.Happened += happened =>
        {
            if (happened is HitEvent hit && hit.Target == hero && hit.Weapon == "épée" && hit.Kind == "hit")
            {
                sum += hit.Damage + hit.At.X + hit.Tick + (hit.Direction?.X ?? 0) + (hit.Actor ?? 0);
                hits++;
            }
        };
        void Frame()
        {
            float before = walker.Pose.At.X;
            client.Update();
            walked += Math.Abs(walker.Pose.At.X - before);
            foreach (var actor in mirror.Actors)
            {
                sum += Axes.Unity.ToEngine(actor.Pose.At).X + actor.Action.Length
                    + actor.Context.Count + actor.VelocityX;
            }
            Thread.Sleep(2);
        }

        // The first rounds meet new words, and a busy machine may make a buffer grow once.
        long here = 1, everywhere = 1;
        for (int tried = 0; tried < Tries && here + everywhere > 0; tried++)
        {
            (hits, walked) = (0, 0);
            (everywhere, here) = (GC.GetTotalAllocatedBytes(precise: true), GC.GetAllocatedBytesForCurrentThread());
            for (int round = 0; round < Rounds; round++)
            {
                place.At = new Point(50 + round / 20f, 1, 0);
                client.Report(place);
                client.Send(damage);
                while (hits == round)
                {
                    Frame();
                }
            }
            here = GC.GetAllocatedBytesForCurrentThread() - here;
            everywhere = GC.GetTotalAllocatedBytes(precise: true) - everywhere;
        }
        Print(("game_thread", here), ("all_threads", everywhere), ("hits", hits),
            ("walked", walked), ("placed", mirror.FindActor(hero)!.X), ("sum", sum));
    }
}
