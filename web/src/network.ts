// Keeps a client's world like its server's, over a link that loses, repeats and reorders datagrams.
import { engine, toBytes } from './engine.js';
import { type Vec3Like, components } from './math.js';
import { Resource } from './resource.js';
import type { World } from './world.js';

type Data = ArrayBufferLike | ArrayBufferView;

export interface SenderOptions {
  /** For damage and poses together; 24,000 by default. */
  bytesPerSecond?: number;
  packetBytes?: number;
  /** Bodies and bonded clumps of this many kilograms are streamed, as is any with a `networkId`. */
  leastMass?: number;
  /** How far, in metres, a point of a streamed body may be off before it is sent again. */
  tolerance?: number;
  /** Past this size, a join leaves out the lightest debris, and then bullet holes. */
  joinBytes?: number;
}

export interface ReceiverOptions {
  /** Seconds by which it shows the past. */
  delay?: number;
  /** Seconds in which an error shrinks to 1/e. */
  blend?: number;
}

/** The server's end. It has one for each client. */
export class Sender extends Resource {
  /** All that has become of the level so far. Deliver it reliably, to a new `Receiver`. */
  readonly joinBytes: Uint8Array<ArrayBuffer>;
  readonly world: World;

  constructor(world: World, options: SenderOptions = {}) {
    const reply = engine().define('sender.create', [world.handle], options);
    super(reply.number(), 'sender');
    this.joinBytes = reply.array(Uint8Array);
    this.world = world;
  }

  /** Call it after each step, and send the datagram unless it is empty. */
  packet(): Uint8Array<ArrayBuffer> {
    return this.world.call('sender.packet', this.handle).array(Uint8Array);
  }
  acknowledge(acknowledgement: Data): void {
    engine().call('sender.acknowledge', [this.handle], [toBytes(acknowledgement, 'an acknowledgement')]);
  }
  /** When bytes are short, what is near to this point goes first. */
  setViewpoint(point: Vec3Like): void {
    engine().call('sender.viewpoint', [this.handle, ...components(point, 'the viewpoint')]);
  }
}

/** The client's end. Its world must be a CPU `follower` that holds the level as it was loaded. */
export class Receiver extends Resource {
  readonly world: World;

  constructor(world: World, joinBytes: Data, options: ReceiverOptions = {}) {
    super(engine().define('receiver.join', [world.handle], options, [toBytes(joinBytes, 'a join')]).number(), 'receiver');
    this.world = world;
    world.noteEdit();
  }

  /** It throws for a packet that is damaged or of another session, and nothing changes. */
  receive(packet: Data): void {
    engine().call('receiver.receive', [this.handle], [toBytes(packet, 'a packet')]);
  }
  /** Send it back, unreliably, after each packet or each few. */
  acknowledgement(): Uint8Array<ArrayBuffer> {
    return engine().call('receiver.acknowledgement', [this.handle]).array(Uint8Array);
  }
  /** Call it before each step. */
  update(): void {
    this.world.call('receiver.update', this.handle);
  }
  /** The server's step that the world now shows. */
  get serverStep(): number {
    return engine().call('receiver.step', [this.handle]).number();
  }
}
