package io.squire.common;

/** The storage options of an Azure location on the wire, under Lance's own names. */
public final class AzureOptions {
    public static final String ENDPOINT = "azure_storage_endpoint";
    public static final String ACCOUNT = "azure_storage_account_name";
    public static final String KEY = "azure_storage_account_key";
    public static final String SAS_TOKEN = "azure_storage_sas_key";

    private AzureOptions() {}
}
