/** The GPU back end's shaders, as one text. scripts/web.sh writes it. */
declare const source: string;
export default source;
