package io.squire.be.rows;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import java.io.IOException;
import java.io.InputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.compression.Lz4CompressionCodec;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/** Arrow's codecs, with a faster one for the LZ4 frames that LanceDB's clients send. */
final class Codecs implements CompressionCodec.Factory {

    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type) {
        return type == CompressionUtil.CodecType.LZ4_FRAME
                ? new Lz4()
                : CommonsCompressionFactory.INSTANCE.createCodec(type);
    }

    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type, int level) {
        return createCodec(type);
    }

    private static final class Lz4 extends Lz4CompressionCodec {
        private static final long FRAME = CompressionUtil.SIZE_OF_UNCOMPRESSED_LENGTH;
        private static final int INDEPENDENT_BLOCKS = 0x20;
        private static final int COPY_BYTES = 1 << 16;

        @Override
        protected ArrowBuf doDecompress(BufferAllocator allocator, ArrowBuf compressed) {
            long length = readUncompressedLength(compressed);
            // The allocator refuses a length beyond its limit before anything is decoded.
            ArrowBuf plain = allocator.buffer(length);
            try (InputStream in = open(compressed)) {
                byte[] bytes = new byte[(int) Math.min(COPY_BYTES, length + 1)];
                for (int read = in.read(bytes); read >= 0; read = in.read(bytes)) {
                    checkArgument(plain.writerIndex() + read <= length);
                    plain.writeBytes(bytes, 0, read);
                }
                checkArgument(plain.writerIndex() == length);
                return plain;
            } catch (IOException | RuntimeException e) {
                plain.close();
                throw new IllegalArgumentException(e);
            }
        }

        /** The faster library reads no frame whose blocks refer to each other, as those of Arrow's C++ do. */
        private static InputStream open(ArrowBuf compressed) throws IOException {
            InputStream frame = new ByteBufferBackedInputStream(
                    compressed.nioBuffer(FRAME, Math.toIntExact(compressed.writerIndex() - FRAME)));
            return (compressed.getByte(FRAME + Integer.BYTES) & INDEPENDENT_BLOCKS) == 0
                    ? new FramedLZ4CompressorInputStream(frame)
                    : new LZ4FrameInputStream(
                            frame,
                            LZ4Factory.safeInstance().safeDecompressor(),
                            XXHashFactory.safeInstance().hash32());
        }
    }
}
