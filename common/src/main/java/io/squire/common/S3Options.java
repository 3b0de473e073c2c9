package io.squire.common;

/** The storage options of an S3 location on the wire. All but the last have Lance's own names. */
public final class S3Options {

    public static final String ENDPOINT = "aws_endpoint";
    /** Lance prefers it to the endpoint, and takes it from the environment unless it is given. */
    public static final String SERVICE_ENDPOINT = "aws_endpoint_url_s3";

    public static final String ENCRYPTION = "aws_server_side_encryption";
    public static final String KMS_KEY = "aws_sse_kms_key_id";
    public static final String REGION = "aws_region";
    public static final String ACCESS_KEY = "aws_access_key_id";
    public static final String SECRET_KEY = "aws_secret_access_key";
    public static final String SESSION_TOKEN = "aws_session_token";
    public static final String VIRTUAL_HOSTED = "aws_virtual_hosted_style_request";
    public static final String ALLOW_HTTP = "allow_http";

    /** "true" lets a location without keys use the credentials of the backend's host. */
    public static final String AMBIENT = "squire_ambient_credentials";

    private S3Options() {}
}
