// Cuts a wall, shoots it, and keeps an object for each body, as a game would. It ends with 1 if the outcome is wrong.
using System;
using System.Collections.Generic;
using System.Linq;
using Spall;

static class Program
{
    /// <summary>In Unity, a GameObject with a MeshFilter.</summary>
    class Shown
    {
        public MeshArrays Mesh;
        public Pose Pose;
    }

    static int Main()
    {
        var wall = new MeshArrays
        {
            Positions = new[] { -1, 0, 0, -1, 0, 0.1f, -1, 2, 0, -1, 2, 0.1f, 1, 0, 0, 1, 0, 0.1f, 1, 2, 0, 1, 2, 0.1f },
            Indices = new[] { 0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3 },
        };
        var shown = new Dictionary<(uint, uint), Shown>();
        int breaks = 0;
        using (var asset = new Asset(wall, @"{""pieces"": 30, ""material"": ""concrete"", ""fixed_below"": 0.3}"))
        using (var world = new World(@"{""dt"": 0.02}"))
        {
            // Start()
            world.Add(asset);
            Id ball = world.Fire(@"{""from"": [0, 1.5, 3]}");

            // FixedUpdate()
            for (int step = 0; step < 25; step++)
            {
                world.Step();
                foreach (Event happened in world.Events(EventKind.Break | EventKind.Removed))
                {
                    if (happened.Kind == EventKind.Break) breaks++;
                    else shown.Remove((happened.A.Index, happened.A.Generation));
                }
                Id[] bodies = world.Bodies();
                BodyState[] states = world.States(bodies);
                for (int i = 0; i < bodies.Length; i++)
                {
                    var key = (bodies[i].Index, bodies[i].Generation);
                    if (!shown.ContainsKey(key)) shown[key] = new Shown { Mesh = world.MeshOf(bodies[i]) };
                    shown[key].Pose = states[i].Pose;
                }
            }

            int thrown = shown.Values.Count(each => each.Pose.Position.Z < -1 && each.Mesh.Interior.Contains((byte)1));
            Console.WriteLine($"{breaks} bonds broke, and {thrown} of {shown.Count} bodies were thrown back.");
            if (thrown == 0 || !world.Contains(ball) || shown.Count != world.Bodies().Length) return 1;
            try
            {
                world.Fire(@"{""frøm"": [0, 0, 0]}");
                return 1;
            }
            catch (SpallException error)
            {
                Console.WriteLine($"A mistake is an exception: {error.Message}");
                return error.Message.Contains("frøm") ? 0 : 1;
            }
        }
    }
}
