// Part of spall_c.h for C#. It needs no unsafe code and nothing past C# 7.3 and .NET Standard 2.1, as in Unity.
// To bind another function, copy its line from the header to Native.
using System;
using System.Runtime.InteropServices;

namespace Spall
{
    public struct Vec3 { public double X, Y, Z; }
    public struct Quat { public double X, Y, Z, W; }
    public struct Pose { public Vec3 Position; public Quat Rotation; }
    public struct Id { public uint Kind, Index, Generation, Stamp; }
    public struct BodyState { public Pose Pose; public Vec3 Velocity, AngularVelocity; public long Asleep; }

    [Flags]
    public enum EventKind : uint { Break = 1, Split = 2, Hit = 4, Removed = 256, Added = 512 }

    public struct Event
    {
        public EventKind Kind;
        public uint Material;
        public Id A, B, Link;
        public Vec3 Point, Normal;
        public double Size, Amount, Speed;
    }

    public class SpallException : Exception
    {
        public SpallException(string message) : base(message) { }
    }

    /// <summary>Three floats for each position and normal, and two for each uv. Normals and uvs may be null.</summary>
    public class MeshArrays
    {
        public float[] Positions, Normals, Uvs;
        public int[] Indices;
        /// <summary>For each triangle of a piece, 1 if a cut made it.</summary>
        public byte[] Interior;
    }

    public abstract class Handle : IDisposable
    {
        internal ulong Value;

        ~Handle() { Native.spall_release(Value); }

        public void Dispose()
        {
            Native.spall_release(Value);
            Value = 0;
            GC.SuppressFinalize(this);
        }

        /// <summary>It also keeps the finaliser away until the call that gave the status is over.</summary>
        internal void Check(int status)
        {
            GC.KeepAlive(this);
            if (status != 0) throw new SpallException(Marshal.PtrToStringUTF8(Native.spall_error()));
        }
    }

    public sealed class Asset : Handle
    {
        public Asset(MeshArrays mesh, string options)
        {
            int vertices = mesh.Positions.Length / 3;
            if ((mesh.Normals?.Length ?? 3 * vertices) != 3 * vertices || (mesh.Uvs?.Length ?? 2 * vertices) != 2 * vertices)
                throw new SpallException("the mesh's arrays are for different numbers of vertices");
            var pins = Array.ConvertAll(new Array[] { mesh.Positions, mesh.Normals, mesh.Uvs, mesh.Indices },
                                        array => GCHandle.Alloc(array, GCHandleType.Pinned));
            var data = new Native.MeshData
            {
                Vertices = vertices, Triangles = mesh.Indices.Length / 3,
                Positions = pins[0].AddrOfPinnedObject(), Normals = pins[1].AddrOfPinnedObject(),
                Uvs = pins[2].AddrOfPinnedObject(), Indices = pins[3].AddrOfPinnedObject(),
            };
            int status = Native.spall_mesh_create(ref data, out ulong whole);
            foreach (GCHandle pin in pins) pin.Free();
            if (status == 0) status = Native.spall_fracture(whole, options, out Value);
            Native.spall_release(whole);
            Check(status);
        }
    }

    public sealed class World : Handle
    {
        public World(string scene = null, string options = null) { Check(Native.spall_world_create(scene, options, out Value)); }

        public void Add(Asset asset, string options = null) { asset.Check(Native.spall_world_add(Value, asset.Value, options, out _)); }

        public Id Fire(string options)
        {
            Check(Native.spall_world_fire(Value, options, out Id ball));
            return ball;
        }

        public void Step() { Check(Native.spall_world_step(Value)); }

        public bool Contains(Id id)
        {
            Check(Native.spall_world_contains(Value, id, out int contains));
            return contains != 0;
        }

        public Id[] Bodies()
        {
            Check(Native.spall_world_bodies(Value, default(Id), out IntPtr list, out UIntPtr count));
            return Take<Id>(list, count);
        }

        public Event[] Events(EventKind kinds)
        {
            Check(Native.spall_world_events(Value, kinds, out IntPtr list, out UIntPtr count));
            return Take<Event>(list, count);
        }

        public BodyState[] States(Id[] bodies)
        {
            var states = new BodyState[bodies.Length];
            Check(Native.spall_body_states(Value, bodies, (UIntPtr)bodies.Length, states));
            return states;
        }

        public MeshArrays MeshOf(Id body)
        {
            Check(Native.spall_body_mesh(Value, body, out ulong mesh));
            Check(Native.spall_mesh_read(mesh, out Native.MeshData data));
            var arrays = new MeshArrays
            {
                Positions = Copy<float>(data.Positions, 3 * data.Vertices), Normals = Copy<float>(data.Normals, 3 * data.Vertices),
                Uvs = Copy<float>(data.Uvs, 2 * data.Vertices), Indices = Copy<int>(data.Indices, 3 * data.Triangles),
                Interior = Copy<byte>(data.Interior, data.Triangles),
            };
            Native.spall_release(mesh);
            return arrays;
        }

        static T[] Copy<T>(IntPtr first, int count) where T : struct
        {
            if (first == IntPtr.Zero) return null;
            var bytes = new byte[count * Marshal.SizeOf<T>()];
            Marshal.Copy(first, bytes, 0, bytes.Length);
            return MemoryMarshal.Cast<byte, T>(bytes).ToArray();
        }

        static T[] Take<T>(IntPtr list, UIntPtr count) where T : struct
        {
            T[] items = Copy<T>(list, (int)count) ?? Array.Empty<T>();
            Native.spall_free(list);
            return items;
        }
    }

    static class Native
    {
        const string Library = "spall_c";
        const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

        public struct MeshData
        {
            public int Vertices, Triangles;
            public IntPtr Positions, Normals, Uvs, SecondUvs, Tangents, Colours, Indices, Surfaces, Interior;
        }

        [DllImport(Library)] public static extern IntPtr spall_error();
        [DllImport(Library)] public static extern int spall_release(ulong handle);
        [DllImport(Library)] public static extern void spall_free(IntPtr list);
        [DllImport(Library)] public static extern int spall_mesh_create(ref MeshData data, out ulong mesh);
        [DllImport(Library)] public static extern int spall_mesh_read(ulong mesh, out MeshData data);
        [DllImport(Library)] public static extern int spall_fracture(ulong mesh, [MarshalAs(Utf8)] string options, out ulong asset);
        [DllImport(Library)] public static extern int spall_world_create([MarshalAs(Utf8)] string scene, [MarshalAs(Utf8)] string options, out ulong world);
        [DllImport(Library)] public static extern int spall_world_add(ulong world, ulong asset, [MarshalAs(Utf8)] string options, out Id instance);
        [DllImport(Library)] public static extern int spall_world_fire(ulong world, [MarshalAs(Utf8)] string options, out Id ball);
        [DllImport(Library)] public static extern int spall_world_step(ulong world);
        [DllImport(Library)] public static extern int spall_world_contains(ulong world, Id id, out int contains);
        [DllImport(Library)] public static extern int spall_world_bodies(ulong world, Id instance, out IntPtr bodies, out UIntPtr count);
        [DllImport(Library)] public static extern int spall_world_events(ulong world, EventKind kinds, out IntPtr events, out UIntPtr count);
        [DllImport(Library)] public static extern int spall_body_states(ulong world, Id[] bodies, UIntPtr count, [Out] BodyState[] states);
        [DllImport(Library)] public static extern int spall_body_mesh(ulong world, Id body, out ulong mesh);
    }
}
